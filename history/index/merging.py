"""Applies `cost.dedupe` to the requests that the index already has."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from operator import add, sub

from ...cost.dedupe import Counted
from ...cost.request import FIGURES, RANKS, key_of
from . import packs
from .database import ADD_TO_SUMS, LISTED, SLOT_S, TOTALS, listed
from .records import Request

_NOTHING = (0,) * len(FIGURES)
_PUT = f"INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?{', ?' * len(FIGURES)})"
_DROP_IF_EMPTY = (
    "DELETE FROM sums WHERE (source, slot) = (?, ?) "
    "AND requests + input + output + read + write_5m + write_1h = 0"
)


class Merge:
    """Merges one source's rows with the requests that the index has."""

    def __init__(self, db: sqlite3.Connection, source: int) -> None:
        self.news: list[Request] = []  # The rows that changed anything.
        self.added = 0
        self.rivals: dict[int, bool] = {}  # Other sources with the same requests, and whether they own them.
        self._db, self._source = db, source
        self._changed: dict[int, Counted[int] | None] = {}  # None for a request that was replaced.
        self._sums = defaultdict[tuple[int, int], tuple[int, ...]](lambda: _NOTHING)
        self._known: dict[int, Counted[int]] = {}

    def write(self, rows: list[Request]) -> None:
        self._load(key for own, _, _, replaces, *_ in rows for key in (own, replaces) if key)
        own_keys = {row: key_of(row[0], row[2] // RANKS) for row in rows if self._is_another(row)}
        self._load(own_keys.values())
        self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, 0)", zip(own_keys.values()))
        for row in rows:
            self._take((own_keys[row], *row[1:]) if row in own_keys else row)
        self._store()

    def _load(self, wanted: Iterable[int]) -> None:
        packs.unpack_keys(self._db, keys := list(wanted))
        found = self._db.execute(f"SELECT * FROM requests WHERE key IN {LISTED}", [listed(keys)])
        self._known |= {key: Counted(at, rank, own, tuple(figures)) for key, at, rank, own, *figures in found}

    def _is_another(self, row: Request) -> bool:
        key, at, rank, *_ = row
        old = self._known.get(key)
        if not old or not old.is_another_than(at, rank):
            return False
        asked = "SELECT count(DISTINCT session) FROM sources WHERE number IN (?, ?)"
        return self._db.execute(asked, (old.owner, self._source)).fetchone()[0] == 2

    def _take(self, row: Request) -> None:
        key, at, rank, replaces, *figures = row
        new, old = Counted(at, rank, self._source, tuple(figures)), self._known.get(key)
        if old:
            if old.owner != self._source:
                self.rivals[old.owner] = old.is_older_than(new)
            if (new := old.merged(new)) == old:
                return
        if replaces:
            self._set(replaces, None)
        self._set(key, new)
        self.added += not old
        self.news.append(row)

    def _set(self, key: int, new: Counted[int] | None) -> None:
        for copy, operation in ((self._known.pop(key, None), sub), (new, add)):
            if copy:
                slot = (copy.owner, int(copy.at // SLOT_S))
                self._sums[slot] = tuple(map(operation, self._sums[slot], copy.figures))
        self._changed[key] = new
        if new:
            self._known[key] = new

    def _store(self) -> None:
        db, changed, sums = self._db, self._changed.items(), self._sums.items()
        db.executemany("DELETE FROM requests WHERE key = ?", [[key] for key, new in changed if not new])
        rows = [(key, new.at, new.rank, new.owner, *new.figures) for key, new in changed if new]
        db.executemany(_PUT, rows)
        db.executemany(ADD_TO_SUMS, [slot + figures for slot, figures in sums])
        db.executemany(_DROP_IF_EMPTY, [slot for slot, figures in sums if min(figures) < 0])


def sum_anew(db: sqlite3.Connection) -> None:
    """Makes the sums again after requests were deleted. All requests must be unpacked."""
    db.execute("DELETE FROM sums")
    db.execute(f"INSERT INTO sums SELECT source, at / {SLOT_S}, {TOTALS} FROM requests GROUP BY 1, 2")
    db.execute("DELETE FROM sources WHERE number NOT IN (SELECT source FROM sums)")


def drop_repeated_steps(db: sqlite3.Connection) -> bool:
    """The first release stored a reply's fallback step beside the reply itself. Returns whether any went."""
    packs.unpack_all(db)
    same = "at, input, output, read, write_5m + write_1h"
    repeated = f"requests = 0 AND ({same}) IN (SELECT {same} FROM requests WHERE requests)"
    dropped = db.execute(f"DELETE FROM requests WHERE {repeated}").rowcount
    if dropped:
        sum_anew(db)
    return bool(dropped)
