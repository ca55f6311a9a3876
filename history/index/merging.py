"""Counts a request once that comes again: grown while it streamed, or copied by a fork."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from operator import add, sub

from msgspec import Struct
from msgspec.structs import replace

from . import packs
from .database import ADD_TO_SUMS, SLOT_S, TOTALS, listed
from .records import COPY, FIGURES, RANKS, Request, key_of

_NOTHING = (0,) * len(FIGURES)
_PUT = f"INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?{', ?' * len(FIGURES)})"
_DROP_IF_EMPTY = (
    "DELETE FROM sums WHERE (source, slot) = (?, ?) "
    "AND requests + input + output + read + write_5m + write_1h = 0"
)


class _Copy(Struct):
    at: int
    rank: int
    source: int
    figures: tuple[int, ...]

    @property
    def size(self) -> int:
        return sum(self.figures[FIGURES.index("input") : FIGURES.index("searches") + 1])

    def merged(self, later: "_Copy") -> "_Copy":
        """The lower rank owns it, and the larger figures are the final ones."""
        owner = self if self.rank % RANKS <= later.rank % RANKS else later
        return replace(owner, figures=self.figures if self.size >= later.size else later.figures)


class Merge:
    """Of one source's rows with what the index has."""

    def __init__(self, db: sqlite3.Connection, source: int) -> None:
        self.news: list[Request] = []  # The rows that changed anything.
        self.added = 0
        self.rivals: dict[int, bool] = {}  # Other sources with the same requests, and whether they own them.
        self._db, self._source = db, source
        self._changed: dict[int, _Copy | None] = {}  # None for one that was replaced.
        self._sums = defaultdict[tuple[int, int], tuple[int, ...]](lambda: _NOTHING)
        self._known: dict[int, _Copy] = {}

    def write(self, rows: list[Request]) -> None:
        self._load(key for own, _, _, replaces, *_ in rows for key in (own, replaces) if key)
        own_keys = {row: key_of(row[0], row[2] // RANKS) for row in rows if self._is_another(row)}
        self._load(own_keys.values())
        self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, 0)", zip(own_keys.values()))
        for row in rows:
            self._take((own_keys[row], *row[1:]) if row in own_keys else row)
        self._store()

    def _load(self, wanted: Iterable[int]) -> None:
        packs.unpack_keys(self._db, keys := listed(wanted))
        found = self._db.execute(
            "SELECT * FROM requests WHERE key IN (SELECT value FROM json_each(?))", [keys]
        )
        self._known |= {key: _Copy(at, rank, own, tuple(figures)) for key, at, rank, own, *figures in found}

    def _is_another(self, row: Request) -> bool:
        """A gateway may give one id to replies of several sessions. A copy keeps its time and request id."""
        key, at, rank, *_ = row
        old = self._known.get(key)
        if not old or old.at == at or rank // RANKS in (0, old.rank // RANKS) or (rank | old.rank) & COPY:
            return False
        asked = "SELECT count(DISTINCT session) FROM sources WHERE number IN (?, ?)"
        return self._db.execute(asked, (old.source, self._source)).fetchone()[0] == 2

    def _take(self, row: Request) -> None:
        key, at, rank, replaces, *figures = row
        new, old = _Copy(at, rank, self._source, tuple(figures)), self._known.get(key)
        if old:
            if old.source != self._source:
                self.rivals[old.source] = old.rank % RANKS <= rank % RANKS
            if (new := old.merged(new)) == old:
                return
        if replaces:
            self._set(replaces, None)
        self._set(key, new)
        self.added += not old
        self.news.append(row)

    def _set(self, key: int, new: _Copy | None) -> None:
        for copy, operation in ((self._known.pop(key, None), sub), (new, add)):
            if copy:
                slot = (copy.source, copy.at // SLOT_S)
                self._sums[slot] = tuple(map(operation, self._sums[slot], copy.figures))
        self._changed[key] = new
        if new:
            self._known[key] = new

    def _store(self) -> None:
        db, changed, sums = self._db, self._changed.items(), self._sums.items()
        db.executemany("DELETE FROM requests WHERE key = ?", [[key] for key, new in changed if not new])
        db.executemany(
            _PUT, [(key, new.at, new.rank, new.source, *new.figures) for key, new in changed if new]
        )
        db.executemany(ADD_TO_SUMS, [slot + figures for slot, figures in sums])
        db.executemany(_DROP_IF_EMPTY, [slot for slot, figures in sums if min(figures) < 0])


def sum_anew(db: sqlite3.Connection) -> None:
    """After requests were deleted. All must be unpacked."""
    db.execute("DELETE FROM sums")
    db.execute(f"INSERT INTO sums SELECT source, at / {SLOT_S}, {TOTALS} FROM requests GROUP BY 1, 2")
    db.execute("DELETE FROM sources WHERE number NOT IN (SELECT source FROM sums)")


def drop_repeated_steps(db: sqlite3.Connection) -> bool:
    """The first release stored a reply's fallback step beside the reply itself. Returns whether any went."""
    packs.unpack_all(db)
    same = "at, input, output, read, write_5m + write_1h"
    dropped = db.execute(
        "DELETE FROM requests WHERE requests = 0 "
        f"AND ({same}) IN (SELECT {same} FROM requests WHERE requests)"
    ).rowcount
    if dropped:
        sum_anew(db)
    return bool(dropped)
