"""Has a reader go through its files, a part at a time: here, or in workers when there is much to read."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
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

Step = tuple[Batch, int, int]  # And how many bytes are then done, of how many.
Map = Callable[[Callable[[list[Task]], list[Batch]], Iterable[list[Task]]], Iterable[list[Batch]]]


def _scanner(reader: str, is_journal: bool) -> Callable[[Task], Batch]:
    """Only the one that is needed is imported."""
    if is_journal:
        from .journal import scan_hooks, scan_totals

        return scan_totals if reader == MONEY else scan_hooks
    if reader == MONEY:
        from .money import scan_money

        return scan_money
    from .events import scan_events

    return scan_events


def _scan(reader: str, tasks: list[Task]) -> list[Batch]:
    return list(map(_scanner(reader, tasks[0].file.kind == "journal"), tasks))


def _left(task: Task) -> int:
    return max(1, task.file.size - task.offset)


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


def _run(reader: str, tasks: list[Task], each: Map) -> Iterator[Step]:
    lefts = {task.file.key: _left(task) for task in tasks}
    done, total = 0, sum(lefts.values())
    while tasks:
        unfinished: list[Task] = []
        for batch in chain.from_iterable(each(partial(_scan, reader), _chunks(tasks))):
            key, left = batch.task.file.key, 0 if batch.is_whole else _left(batch.task)
            done, lefts[key] = done + lefts[key] - left, left
            yield batch, done, total
            if left:
                unfinished.append(batch.task)
        tasks = unfinished


def steps(reader: str, tasks: list[Task]) -> Generator[Step]:
    """In the tasks' order, but the rest of a long file comes later. Close it to end the workers."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    if workers == 1 or len(tasks) == 1 or sum(map(_left, tasks)) <= _TOGETHER_FROM_BYTES:
        yield from _run(reader, tasks, map)
        return
    from .workers import parallel_map  # Slow.

    with parallel_map(workers) as each:
        yield from _run(reader, tasks, each)
