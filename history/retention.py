"""Deletes old detail: the text of events, and journals. Their figures stay."""

import sqlite3

from ..cost.request import key_of
from ..state import clock, files
from ..text.times import midnight
from .index import database, full_text
from .index.database import EVENTS, LISTED, MONEY, fact, listed, set_facts
from .index.sessions import sessions_of
from .index.store import Store
from .ingest.indexer import journals


class Retention:
    def __init__(self, store: Store, days: int, now: float) -> None:
        """0 days is for ever."""
        self._store, self._days, self._readings = store, days, clock.note_reading(now)
        self._start = midnight(self._readings[0], -days) if days else 0.0
        self._is_first = not fact(store.db, "detail_from")

    def limit_reading(self) -> None:
        """Stops taking in and searching older text. Unlike erasing, this can be undone."""
        db = self._store.db
        if self._start != (before := fact(db, "detail_from")):
            if self._start < before:  # What the transcripts still have comes back.
                db.execute("DELETE FROM files")
                full_text.drop(db)
            set_facts(db, detail_from=self._start, erased_until=min(self._start, fact(db, "erased_until")))
            db.commit()

    def erase(self) -> None:
        db = self._store.db
        days_before = next(db.execute("SELECT value FROM facts WHERE name = 'keep_days'"), [self._days])[0]
        if (until := self._start) > fact(db, "erased_until"):
            was_lowered = not days_before or self._days < days_before
            if not (was_lowered or clock.is_confirmed(self._readings)):
                # A new index has no earlier clock reading to check against, so its sessions set the limit.
                last_at = max((each.last_at for each in sessions_of(db).values()), default=0)
                until = min(until, midnight(last_at, -self._days)) if last_at and self._is_first else 0
            if until > fact(db, "erased_until"):
                self._erase_text(until)
        if self._days != fact(db, "keep_days") or not self._days:
            set_facts(db, keep_days=self._days)
        _remove_old_journals(db)

    def _erase_text(self, until: float) -> None:
        db = self._store.db
        db.execute("PRAGMA secure_delete = ON")
        full_text.take_out(db, until)
        old = listed(number for number, session in sessions_of(db).items() if session.last_at < until)
        erased = db.execute("UPDATE events SET text = '' WHERE at < ? AND text != ''", [until]).rowcount
        erased += db.execute("DELETE FROM passages WHERE at < ?", [until]).rowcount
        asked = f"UPDATE sessions SET title = '' WHERE title != '' AND number IN {LISTED}"
        erased += db.execute(asked, [old]).rowcount
        if erased:
            self._store.write_texts_anew()
            database.remove_set_aside(before=midnight(until, self._days))
        set_facts(db, erased_until=until)
        db.commit()


def _remove_old_journals(db: sqlite3.Connection) -> None:
    """Removes an old journal once both readers have read all of it."""
    start = fact(db, "erased_until")
    if fact(db, "journals_from") == start:
        return
    old = [journal for journal, _ in journals() if journal.written_at < start]
    asked = f"SELECT count(*) FROM files WHERE reader IN {MONEY, EVENTS} AND (key, stamp) = (?, ?)"
    read = [each for each in old if db.execute(asked, (key_of(each.path), each.stamp)).fetchone()[0] == 2]
    for journal in read:
        files.remove(journal.path)
    if len(read) == len(old):
        set_facts(db, journals_from=start)
        db.commit()
