"""Brings the index up to date with the journals and the transcripts, from where it left off in each."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from ..config import paths
from . import finding, words
from .database import fact
from .finding import Found
from .store import Store

if TYPE_CHECKING:
    from .scan import Batch, Task

MONEY, EVENTS = "money", "events"
Progress = Callable[[str, int, int], None]  # The reader, and how many bytes it has done of how many.
_TOGETHER_FROM_BYTES = 16 << 20
_CHUNK_BYTES = 4 << 20
_WAVE_BYTES = 256 << 20  # What the workers may be ahead of us.
_MAX_WORKERS = 4
_COMMIT_S = 1.0
_TRANSCRIPT_COMES_WITHIN_S = 30
_END_CALL = (
    "UPDATE events SET seconds = iif(?3, ?1, max(0, ?1 - at)) WHERE key = ?2 AND (?3 OR seconds IS NULL)"
)


def _scan(reader: str, tasks: "list[Task]") -> "list[Batch]":
    if tasks[0].file.kind == "journal":
        from . import scan_journal

        return list(map(scan_journal.scan_totals if reader == MONEY else scan_journal.scan_hooks, tasks))
    if reader == MONEY:
        from .scan_money import scan_money

        return list(map(scan_money, tasks))
    from .scan_events import scan_events

    return list(map(scan_events, tasks))


def _left(task: "Task") -> int:
    return max(1, task.file.size - task.offset)


def _grouped(tasks: "Iterable[Task]", most: int) -> "Iterator[list[Task]]":
    from .scan import STEP_BYTES

    group: list[Task] = []
    size = 0
    for task in tasks:
        group.append(task)
        if (size := size + min(_left(task), STEP_BYTES)) >= most:
            yield group
            group, size = [], 0
    yield from filter(None, [group])


class Indexer:
    def __init__(self, store: Store, progress: Progress, with_words: bool) -> None:
        self._with_words = with_words
        self._store, self._db, self._progress = store, store.db, progress
        self._committed_at, self._detail_from = time.monotonic(), fact(store.db, "detail_from")

    def catch_up(self, with_events: bool, only: Collection[str] = ()) -> None:
        """Of every session, or of `only` some."""
        journals = [each for each in finding.journals() if not only or each.session in only]
        for journal in journals:  # The profile of a session whose hooks name none.
            journal.profile = paths.default_profile()
        self._read(MONEY, journals)
        known = (profile for (profile,) in self._db.execute("SELECT DISTINCT profile FROM sessions"))
        profiles = {os.path.realpath(each): each for each in (*sorted(known), paths.profile()) if each}
        transcripts = [file for each in profiles.values() for file in finding.transcripts(each, only)]
        transcripts.sort(key=lambda file: (file.kind != "main", file.written_at))
        self._read(MONEY, transcripts, with_events)
        if with_events:
            self._read(EVENTS, [file for file in transcripts if file.kind != "compactions"])
            self._read(EVENTS, journals)

    def _read(self, reader: str, files: list[Found], with_events: bool = False) -> None:
        stamps = dict(self._db.execute("SELECT key, stamp FROM files WHERE reader = ?", [reader]))
        changed = [file for file in files if stamps.get(file.key) != file.stamp]
        if not (
            tasks := [task for file in changed if (task := self._task(reader, file, file.key in stamps))]
        ):
            return
        for task in tasks if with_events else ():
            if not task.offset and task.file.kind != "compactions":
                task.also = also if (also := self._task(EVENTS, task.file)) and not also.offset else None
        if reader == EVENTS:  # What a fork copied is its parent's.
            tasks.sort(
                key=lambda task: bool((found := self._store.session(task.file.session)) and found[1].parent)
            )
        total, done, scan = sum(map(_left, tasks)), 0, partial(_scan, reader)
        with ExitStack() as stack:
            each: Callable[..., Iterable[list[Batch]]] = map
            if total > _TOGETHER_FROM_BYTES and len(tasks) > 1 and (cores := os.cpu_count() or 1) > 1:
                from .workers import parallel_map

                each = stack.enter_context(parallel_map(min(cores, _MAX_WORKERS)))
            while tasks:
                waves, tasks = list(_grouped(tasks, _WAVE_BYTES)), list["Task"]()
                for wave in waves:
                    lefts = iter(list(map(_left, wave)))
                    for batch in (
                        batch for some in each(scan, _grouped(wave, _CHUNK_BYTES)) for batch in some
                    ):
                        self._take(reader, batch)
                        tasks += [] if batch.is_whole else [batch.task]
                        done += next(lefts) - (0 if batch.is_whole else _left(batch.task))
                        self._progress(reader, done, total)
        self._store.commit()

    def _task(self, reader: str, file: Found, may_be_known: bool = True) -> "Task | None":
        from .scan import Task

        asked = "SELECT offset, marks, carry, broken FROM files WHERE (reader, key) = (?, ?)"
        known = self._db.execute(asked, (reader, file.key)).fetchone() if may_be_known else None
        task = Task(file, *(known or ()), detail_from=self._detail_from)
        if file.kind == "journal" and reader == EVENTS:
            asked = "SELECT transcript FROM sessions WHERE id = ?"
            task.has_transcript = any(next(self._db.execute(asked, [file.session]), ()))
            found = self._store.session(file.session)
            is_young = abs(time.time() - (found[1].started_at if found else 0)) < _TRANSCRIPT_COMES_WITHIN_S
            if not task.has_transcript and is_young:
                return None
        return task

    def _take(self, reader: str, batch: "Batch") -> None:
        store, task, file = self._store, batch.task, batch.task.file
        for record in batch.records:
            store.take(record)
        for pack in batch.packs:
            store.take_pack(pack)
        if reader == MONEY and file.kind == "main":
            store.describe(file.session, batch.title, file.path)
        if batch.ends:
            self._db.executemany(_END_CALL, batch.ends)
        named = f"{file.path}: {batch.error}" if batch.error else file.path if task.broken else None
        self._db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                file.key,
                reader,
                file.stamp if batch.is_whole else "",
                task.offset,
                task.marks,
                task.carry,
                task.broken,
                named,
            ),
        )
        # A fork's events must wait for its parent's.
        if batch.also and (found := store.session(file.session)) and not (found[1].parent or found[1].origin):
            self._take(EVENTS, batch.also)
        if time.monotonic() - self._committed_at > _COMMIT_S:
            store.commit()
            if self._with_words:  # While the workers go on.
                words.catch_up(self._db)
            self._committed_at = time.monotonic()
