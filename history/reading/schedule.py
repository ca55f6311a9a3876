"""Has a reader go through its files, a part at a time: here, or in workers when there is much to read."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial

from ..index.database import MONEY
from .scan import STEP_BYTES, Batch, Task

_TOGETHER_FROM_BYTES = 16 << 20
_CHUNK_BYTES = 4 << 20  # What a worker is given at once.
_WAVE_BYTES = 256 << 20  # What the workers may be ahead of us.
_MAX_WORKERS = 4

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


def _grouped(tasks: list[Task], most_bytes: int) -> Iterator[list[Task]]:
    group, size = list[Task](), 0
    for task in tasks:
        group.append(task)
        if (size := size + min(_left(task), STEP_BYTES)) >= most_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group


def _run(reader: str, tasks: list[Task], each: Map, progress: Callable[[int, int], None]) -> Iterator[Batch]:
    lefts = {task.file.key: _left(task) for task in tasks}
    done, total = 0, sum(lefts.values())
    while tasks:
        unfinished: list[Task] = []
        for wave in list(_grouped(tasks, _WAVE_BYTES)):
            for some in each(partial(_scan, reader), _grouped(wave, _CHUNK_BYTES)):
                for batch in some:
                    yield batch
                    key, left = batch.task.file.key, 0 if batch.is_whole else _left(batch.task)
                    done, lefts[key] = done + lefts[key] - left, left
                    progress(done, total)
                    if left:
                        unfinished.append(batch.task)
        tasks = unfinished


def batches(reader: str, tasks: list[Task], progress: Callable[[int, int], None]) -> Generator[Batch]:
    """In the tasks' order, but the rest of a long file comes later. Close it to end the workers."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    if workers == 1 or len(tasks) == 1 or sum(map(_left, tasks)) <= _TOGETHER_FROM_BYTES:
        yield from _run(reader, tasks, map, progress)
        return
    from .workers import parallel_map  # Slow.

    with parallel_map(workers) as each:
        yield from _run(reader, tasks, each, progress)
