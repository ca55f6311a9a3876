"""Lets go of old detail: the text of events, and journals. Their figures stay."""

import sqlite3

from ..state import files
from ..text.times import midnight
from .index import words
from .index.database import EVENTS, MONEY, fact, listed, set_facts
from .index.sessions import sessions_of
from .reading import finding


def keep_detail_for(db: sqlite3.Connection, days: int, now: float) -> None:
    """0 is for ever."""
    before, start = fact(db, "detail_from"), midnight(now, -days) if days else 0.0
    if start == before:
        return
    if start < before:  # What the transcripts still have comes back.
        db.execute("DELETE FROM files")
        words.drop(db)
    else:
        db.execute("PRAGMA secure_delete = ON")
        words.take_out(db, start)
        db.execute("UPDATE events SET text = '' WHERE at < ? AND text != ''", [start])
        old = listed(number for number, session in sessions_of(db).items() if session.last_at < start)
        db.execute("UPDATE sessions SET title = '' WHERE number IN (SELECT value FROM json_each(?))", [old])
    set_facts(db, detail_from=start)
    db.commit()


def remove_old_journals(db: sqlite3.Connection) -> None:
    """Once both readers have had all of one."""
    start = fact(db, "detail_from")
    if fact(db, "journals_from") == start:
        return
    old = [journal for journal in finding.journals() if journal.written_at < start]
    asked = f"SELECT count(*) FROM files WHERE reader IN {MONEY, EVENTS} AND (key, stamp) = (?, ?)"
    read = [each for each in old if db.execute(asked, (each.key, each.stamp)).fetchone()[0] == 2]
    for journal in read:
        files.remove(journal.path)
    if len(read) == len(old):
        set_facts(db, journals_from=start)
        db.commit()
