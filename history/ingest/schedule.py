"""Reads files a part at a time: in this process, or in workers when there is much to read."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain

from ..index.database import MONEY
from .scan import STEP_BYTES, Batch, Task

_TOGETHER_FROM_BYTES = 16 << 20
# What a worker is given at once: much, to switch less between processes, and less toward the end,
# so that all finish together.
_CHUNK_BYTES = 24 << 20
_LAST_CHUNK_BYTES = 2 << 20
_MAX_WORKERS = 4

Step = tuple[Batch, int, int]  # A batch, the bytes that are done, and the bytes in all.


def _scan(reader: str, tasks: list[Task]) -> list[Batch]:
    """Imports only the scanner that is needed."""
    if tasks[0].file.kind == "journal":
        from .journal import scan_hooks, scan_totals

        scan = scan_totals if reader == MONEY else scan_hooks
    elif reader == MONEY:
        from .requests import scan_money as scan
    else:
        from .events import scan_events as scan
    return list(map(scan, tasks))


def _left(task: Task) -> int:
    return max(1, task.file.size - task.cursor.offset)


def _chunks(tasks: list[Task]) -> Iterator[list[Task]]:
    sizes = [min(_left(task), STEP_BYTES) for task in tasks]
    group, size, rest = list[Task](), 0, sum(sizes)
    for task, own in zip(tasks, sizes, strict=True):
        group.append(task)
        size, rest = size + own, rest - own
        if size >= min(_CHUNK_BYTES, max(_LAST_CHUNK_BYTES, rest // _MAX_WORKERS)):
            yield group
            group, size = [], 0
    if group:
        yield group


def steps(reader: str, tasks: list[Task]) -> Generator[Step]:
    """Follows the tasks' order, but the rest of a long file comes later. Closing this ends the workers."""
    lefts = {task.file.path: _left(task) for task in tasks}
    done, total, workers = 0, sum(lefts.values()), min(os.cpu_count() or 1, _MAX_WORKERS)
    with ExitStack() as stack:
        each: Callable[..., Iterable[list[Batch]]] = map
        if workers > 1 and len(tasks) > 1 and total > _TOGETHER_FROM_BYTES:
            from .workers import parallel_map

            each = stack.enter_context(parallel_map(workers))
        while tasks:
            chunks, tasks = list(_chunks(tasks)), []
            for batch in chain.from_iterable(each(partial(_scan, reader), chunks)):
                key, left = batch.task.file.path, 0 if batch.is_whole else _left(batch.task)
                done, lefts[key] = done + lefts[key] - left, left
                yield batch, done, total
                if left:
                    tasks.append(batch.task)
