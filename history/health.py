"""What others ask of the history without bringing it up to date. Nothing here changes it."""

import os
import sqlite3
from contextlib import closing, suppress

from .index.database import database_path
from .index.ledger import RecordFile
from .index.records import Forgetting, key_of


def skipped_lines(db: sqlite3.Connection) -> list[tuple[str, int]]:
    """By file. One that cannot be read at all has the cause after its name."""
    asked = (
        "SELECT broken_path, max(broken) FROM files WHERE broken_path IS NOT NULL GROUP BY key "
        "ORDER BY 2 DESC"
    )
    return [(path, count) for path, count in db.execute(asked) if os.path.exists(path.partition(": ")[0])]


def skipped_so_far() -> list[tuple[str, int]] | None:
    """None with no index. Raises sqlite3.DatabaseError."""
    if not os.path.exists(database_path()):
        return None
    with closing(sqlite3.connect(database_path(), timeout=5)) as db:
        return skipped_lines(db)


def forgotten_scopes() -> set[int]:
    """`forget` writes the ledger anew, with these first."""
    scopes: set[int] = set()
    with suppress(OSError):
        for record in RecordFile("ledger").read(0):
            if not isinstance(record, Forgetting):
                break
            scopes.update(record.scopes)
    return scopes


def was_forgotten(session_ids: list[str]) -> bool:
    """Any of them, whole or in part."""
    return not forgotten_scopes().isdisjoint(key_of("session", each) for each in session_ids)
