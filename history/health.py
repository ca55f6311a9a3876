"""Read-only questions about the history, which do not bring it up to date."""

import os
import sqlite3
from contextlib import closing, suppress

from ..clients.records import is_there
from ..cost.request import key_of
from .index.database import database_path
from .index.ledger import RecordFile
from .index.records import Forgetting


def skipped_lines(db: sqlite3.Connection) -> list[tuple[str, int]]:
    """The count for each file. An unreadable file has the cause after its name."""
    asked = "SELECT broken_path, max(broken) FROM files WHERE broken_path IS NOT NULL GROUP BY key"
    rows = db.execute(f"{asked} ORDER BY 2 DESC")
    return [(path, count) for path, count in rows if is_there(path.partition(": ")[0])]


def skipped_so_far() -> list[tuple[str, int]] | None:
    """None with no index. Raises sqlite3.DatabaseError."""
    if not os.path.exists(database_path()):
        return None
    with closing(sqlite3.connect(database_path(), timeout=5)) as db:
        return skipped_lines(db)


def forgotten_scopes() -> set[int]:
    """Reads only the start of the ledger, since `forget` writes it anew with its own records first."""
    scopes: set[int] = set()
    with suppress(OSError):
        for record in RecordFile("ledger").read(0):
            if not isinstance(record, Forgetting):
                break
            scopes.update(record.scopes)
    return scopes


def was_forgotten(session_ids: list[str]) -> bool:
    """Whether any of the sessions was forgotten, whole or in part."""
    return not forgotten_scopes().isdisjoint(key_of("session", each) for each in session_ids)


def stored_titles() -> list[tuple[str, str]]:
    """Each title that `cockpit usage session` shows, with its session."""
    if os.path.exists(database_path()):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(database_path(), timeout=5)) as db:
            return db.execute("SELECT title, id FROM sessions WHERE title != ''").fetchall()
    return []
