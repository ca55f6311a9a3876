"""What was forgotten: it is erased from the index, and kept out when it is read again."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ...cost.request import key_of
from . import full_text, merging, packs
from .database import LISTED, TIMED_TABLES, listed
from .records import EVERYTHING, VERSION, CommitCall, Event, Forgetting, Passage, Request, Session, in_parts

T = TypeVar("T", Request, Event, Passage, CommitCall)


class Forgotten:
    """Is false while nothing has been forgotten."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._untils: dict[int, float] = dict(db.execute("SELECT scope, until FROM forgotten_scopes"))

    def __bool__(self) -> bool:
        return bool(self._untils)

    @property
    def everything_until(self) -> float:
        return self._untils.get(EVERYTHING, 0)

    def names(self, session_id: str) -> bool:
        """Whether that session was there when it, or a part of it, was forgotten."""
        return key_of("session", session_id) in self._untils

    def until(self, session: Session) -> float:
        if not self:
            return 0
        scopes = (EVERYTHING, key_of("session", session.id), key_of("project", session.project))
        return max(self._untils.get(scope, 0) for scope in scopes)

    def among(self, keys: Iterable[int]) -> set[int]:
        asked = f"SELECT key FROM forgotten_keys WHERE key IN {LISTED}"
        return {key for (key,) in self._db.execute(asked, [listed(keys)])} if self else set()

    def rest_of(self, session: Session, rows: list[T]) -> list[T]:
        if not self:
            return rows
        gone, until = self.among(row[0] for row in rows), self.until(session)
        return [row for row in rows if row[0] not in gone and row[1] >= until]

    def add(self, given: Forgetting) -> None:
        untils = {scope: max(given.until, self._untils.get(scope, 0)) for scope in given.scopes}
        self._untils |= untils
        self._db.executemany("INSERT OR REPLACE INTO forgotten_scopes VALUES (?, ?)", untils.items())
        self._db.executemany("INSERT OR IGNORE INTO forgotten_keys VALUES (?)", zip(given.keys))
        self._db.execute("DELETE FROM resets WHERE at < ?", [self.everything_until])

    def records(self) -> Iterator[Forgetting]:
        yield from (Forgetting(VERSION, until, [scope]) for scope, until in self._untils.items())
        keys = (key for (key,) in self._db.execute("SELECT key FROM forgotten_keys"))
        yield from (Forgetting(VERSION, 0, keys=some) for some in in_parts(keys))


def erase(db: sqlite3.Connection, untils: dict[int, float]) -> None:
    """Erases the events and requests of some sessions, by number, each up to its time."""
    full_text.drop(db)
    packs.unpack_all(db)
    db.execute("CREATE TEMP TABLE untils (session INTEGER PRIMARY KEY, until REAL)")
    db.executemany("INSERT INTO untils VALUES (?, ?)", untils.items())
    for table in TIMED_TABLES:
        db.execute(
            f"DELETE FROM {table} WHERE at < (SELECT until FROM untils WHERE session = {table}.session)"
        )
    db.execute(
        "DELETE FROM requests WHERE at < "
        "(SELECT until FROM untils JOIN sources USING (session) WHERE number = source)"
    )
    db.execute("DROP TABLE untils")
    merging.sum_anew(db)
