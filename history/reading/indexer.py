"""Brings the index up to date with the journals and the transcripts, from where it left off in each."""

import os
import time
from collections.abc import Callable, Collection
from contextlib import closing
from typing import TYPE_CHECKING

from ...config import paths
from ..index import words
from ..index.database import EVENTS, MONEY, fact
from ..index.records import VERSION, Session
from ..index.store import Store
from . import finding
from .finding import Found

if TYPE_CHECKING:  # They are imported only when there is something to read.
    from .scan import Batch, Task

Progress = Callable[[str, int, int], None]  # The reader, and how many bytes it has done of how many.
_COMMIT_S = 1.0
_SOONEST_COMMIT_S = 0.1
_TRANSCRIPT_COMES_WITHIN_S = 30


def _commit_after_s(taken_s: float, share_done: float) -> float:
    """Sooner near the end: the workers read on during every commit but the last, so that should be small."""
    left_s = taken_s * (1 / max(share_done, 0.01) - 1)
    return min(_COMMIT_S, max(_SOONEST_COMMIT_S, 2 * left_s))


class Indexer:
    def __init__(self, store: Store, progress: Progress, with_words: bool) -> None:
        self._store = store
        self._db = store.db
        self._progress = progress
        self._with_words = with_words
        self._detail_from = fact(store.db, "detail_from")

    def catch_up(self, with_events: bool, only: Collection[str] = ()) -> None:
        """Of every session, or of `only` some."""
        stamps, journals = self._stamps(MONEY), finding.journals(only)
        self._read(MONEY, self._tasks(MONEY, journals, stamps))
        transcripts = [file for profile in self._profiles() for file in finding.transcripts(profile, only)]
        transcripts.sort(key=lambda file: (file.kind != "main", file.written_at))
        tasks = self._tasks(MONEY, transcripts, stamps)
        self._read(MONEY, self._serving_both(tasks) if with_events else tasks)
        if with_events:
            stamps = self._stamps(EVENTS)
            tasks = self._tasks(EVENTS, [file for file in transcripts if file.kind != "compactions"], stamps)
            # What a fork copied is its parent's.
            self._read(EVENTS, sorted(tasks, key=lambda task: bool(self._session_of(task).parent)))
            self._read(EVENTS, self._ready(self._tasks(EVENTS, journals, stamps)))

    def _profiles(self) -> list[str]:
        """Ours, and each that a journal has named."""
        known = sorted(profile for (profile,) in self._db.execute("SELECT DISTINCT profile FROM sessions"))
        return list({os.path.realpath(each): each for each in (*known, paths.profile()) if each}.values())

    def _stamps(self, reader: str) -> dict[int, str]:
        return dict(self._db.execute("SELECT key, stamp FROM files WHERE reader = ?", [reader]))

    def _tasks(self, reader: str, files: list[Found], stamps: dict[int, str]) -> "list[Task]":
        if not (changed := [file for file in files if stamps.get(file.key) != file.stamp]):
            return []
        from .scan import Task

        asked = "SELECT offset, marks, carry, broken FROM files WHERE (reader, key) = (?, ?)"
        known = (file.key for file in changed if file.key in stamps)
        places = {key: self._db.execute(asked, (reader, key)).fetchone() for key in known}
        return [Task(file, *places.get(file.key, ()), detail_from=self._detail_from) for file in changed]

    def _serving_both(self, tasks: "list[Task]") -> "list[Task]":
        """One reading will do for a file that neither reader has begun."""
        asked = "SELECT count(*) FROM files WHERE (reader, key) = (?, ?) AND offset > 0"
        for task in tasks:
            is_new = not task.offset and not self._db.execute(asked, (EVENTS, task.file.key)).fetchone()[0]
            if is_new and task.file.kind != "compactions":
                [task.also] = self._tasks(EVENTS, [task.file], stamps={})
        return tasks

    def _ready(self, journals: "list[Task]") -> "list[Task]":
        """A journal stands in for a transcript, but only once it is clear that none will come."""
        asked = "SELECT count(*) FROM sessions WHERE id = ? AND transcript != ''"
        for task in journals:
            task.has_transcript = bool(self._db.execute(asked, [task.file.session]).fetchone()[0])
        return [
            task
            for task in journals
            if task.has_transcript
            or abs(time.time() - self._session_of(task).started_at) >= _TRANSCRIPT_COMES_WITHIN_S
        ]

    def _session_of(self, task: "Task") -> Session:
        found = self._store.sessions.get(task.file.session)
        return found.session if found else Session(VERSION, task.file.session)

    def _read(self, reader: str, tasks: "list[Task]") -> None:
        if not tasks:
            return
        from .schedule import steps

        began = committed_at = time.monotonic()
        with closing(steps(reader, tasks)) as read:
            for batch, done, total in read:
                self._take(reader, batch)
                self._progress(reader, done, total)
                now = time.monotonic()
                if now - committed_at > _commit_after_s(now - began, done / total):
                    self._store.commit()
                    if self._with_words:  # While the workers go on.
                        words.catch_up(self._db)
                    committed_at = time.monotonic()
        self._store.commit()

    def _take(self, reader: str, batch: "Batch") -> None:
        store, task, file = self._store, batch.task, batch.task.file
        for record in batch.records:
            store.take(record)
        for pack in batch.packs:
            store.take_pack(pack)
        if reader == MONEY and file.kind == "main":
            store.describe(file.session, batch.title, file.path)
        if batch.ends:
            store.end_calls(batch.ends)
        stamp = file.stamp if batch.is_whole else ""
        fault = f"{file.path}: {batch.error}" if batch.error else file.path if task.broken else None
        self._db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (file.key, reader, stamp, task.offset, task.marks, task.carry, task.broken, fault),
        )
        if batch.also and (found := store.sessions.get(file.session)):
            may_be_a_fork = found.session.parent or found.session.origin
            if not may_be_a_fork:  # Its events must wait for its parent's.
                self._take(EVENTS, batch.also)
