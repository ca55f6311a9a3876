"""Brings the index up to date with the journals and the transcripts, from where it left off in each."""

import os
import time
from collections.abc import Callable, Collection
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec.structs import astuple

from ...clients.catalog import client_at, own_clients
from ...clients.records import Cursor, File
from ...config import paths
from ...cost.request import key_of
from ...system.listing import entries_in, stamp_of
from ..index import full_text
from ..index.database import EVENTS, MONEY, fact
from ..index.records import VERSION, Session
from ..index.store import Store

if TYPE_CHECKING:  # These are imported only when there is something to read.
    from .scan import Batch, Task

Progress = Callable[[str, int, int], None]  # The reader, and how many bytes it has done of how many.
Found = tuple[File, str]  # A file and its profile.
_COMMIT_S = 1.0
_SOONEST_COMMIT_S = 0.03
_TRANSCRIPT_COMES_WITHIN_S = 30


def _commit_after_s(taken_s: float, share_done: float) -> float:
    """Commits sooner near the end: the workers overlap every commit but the last, which should be small."""
    left_s = taken_s * (1 / max(share_done, 0.01) - 1)
    return min(_COMMIT_S, max(_SOONEST_COMMIT_S, left_s))


def journals(only: Collection[str] = ()) -> list[Found]:
    """The journals of all sessions or `only` some, with the profile to assume if their hooks name none."""
    found, profile = list[Found](), paths.default_profile()
    for entry in entries_in(paths.journals_dir()):
        session = entry.name.removesuffix(".jsonl")
        if session != entry.name and (not only or session in only):
            found.append((File("journal", entry.path, session, "", "", *stamp_of(entry)), profile))
    return found


class Indexer:
    def __init__(self, store: Store, progress: Progress, with_words: bool) -> None:
        self._store, self._db, self._progress, self._with_words = store, store.db, progress, with_words

    def catch_up(self, with_events: bool, only: Collection[str] = ()) -> None:
        """Reads what is new of every session, or of `only` some."""
        stamps, ours = self._stamps(MONEY), journals(only)
        self._read(MONEY, self._tasks(MONEY, ours, stamps))
        theirs = [(file, profile) for profile in self._profiles() for file in client_at(profile).files(only)]
        theirs.sort(key=lambda found: (found[0].kind != "main", found[0].written_at))
        tasks = self._tasks(MONEY, theirs, stamps)
        self._read(MONEY, self._serving_both(tasks) if with_events else tasks)
        if with_events:
            stamps = self._stamps(EVENTS)
            tasks = self._tasks(EVENTS, [found for found in theirs if found[0].kind != "compactions"], stamps)
            # Parents come first, since the events that a fork copied are its parent's.
            self._read(EVENTS, sorted(tasks, key=lambda task: bool(self._session_of(task).parent)))
            self._read(EVENTS, self._ready(self._tasks(EVENTS, ours, stamps)))

    def _profiles(self) -> list[str]:
        """This environment's profiles, and each profile that a journal has named."""
        known = sorted(profile for (profile,) in self._db.execute("SELECT DISTINCT profile FROM sessions"))
        clients = (*(client_at(each) for each in known if each), *own_clients())
        return list({(each.name, os.path.realpath(each.folder)): each.profile for each in clients}.values())

    def _stamps(self, reader: str) -> dict[int, str]:
        return dict(self._db.execute("SELECT key, stamp FROM files WHERE reader = ?", [reader]))

    def _tasks(self, reader: str, files: list[Found], stamps: dict[int, str]) -> "list[Task]":
        stamped = ((found, stamps.get(key_of(found[0].path))) for found in files)
        if not (changed := [(found, stamp) for found, stamp in stamped if stamp != found[0].stamp]):
            return []
        from .scan import Task

        kept_from = fact(self._db, "detail_from")
        return [
            Task(*found, Cursor() if stamp is None else self._cursor(reader, found[0]), detail_from=kept_from)
            for found, stamp in changed
        ]

    def _cursor(self, reader: str, file: File) -> Cursor:
        asked = "SELECT offset, marks, carry, broken FROM files WHERE (reader, key) = (?, ?)"
        return Cursor(*self._db.execute(asked, (reader, key_of(file.path))).fetchone() or ())

    def _serving_both(self, tasks: "list[Task]") -> "list[Task]":
        """One reading will do for a file that neither reader has begun."""
        for task in tasks:
            is_new = not task.cursor.offset and not self._cursor(EVENTS, task.file).offset
            task.with_events = is_new and task.file.kind != "compactions"
        return tasks

    def _ready(self, journals: "list[Task]") -> "list[Task]":
        """A journal stands in for a transcript, but only once it is clear that none will come."""
        asked = "SELECT count(*) FROM sessions WHERE id = ? AND transcript != ''"
        ready: list[Task] = []
        for task in journals:
            task.has_transcript = bool(self._db.execute(asked, [task.file.session]).fetchone()[0])
            age_s = abs(time.time() - self._session_of(task).started_at)
            if task.has_transcript or age_s >= _TRANSCRIPT_COMES_WITHIN_S:
                ready.append(task)
        return ready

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
                        full_text.catch_up(self._db)
                    committed_at = time.monotonic()
        self._store.commit()

    def _take(self, reader: str, batch: "Batch") -> None:
        store, task, file = self._store, batch.task, batch.task.file
        for record in batch.records:
            store.take(record)
        for pack in batch.packs:
            store.take_pack(pack)
        if reader == MONEY and file.kind == "main":
            # A stub in another folder must not take the place of the conversation.
            store.describe(file.session, batch.title, file.path, is_sure=bool(batch.packs))
        if batch.ends:
            store.end_calls(batch.ends)
        is_unread = batch.error and not task.cursor.offset  # A database may only have been busy.
        cursor, stamp = task.cursor, file.stamp if batch.is_whole and not is_unread else ""
        fault = f"{file.path}: {batch.error}" if batch.error else file.path if cursor.skipped else None
        row = (key_of(file.path), reader, stamp, *astuple(cursor), fault)
        self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        if batch.events and (found := store.sessions.get(file.session)):
            may_be_a_fork = found.session.parent or found.session.origin
            if not may_be_a_fork:  # A fork's events must wait for its parent's.
                self._take(EVENTS, batch.events)
        task.with_events = task.with_events and not batch.is_whole and self._cursor(EVENTS, file) == cursor
