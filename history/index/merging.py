"""Counts a request once that comes again: grown while it streamed, or copied by a fork."""

import sqlite3
from collections import defaultdict
from operator import add, sub

from msgspec import Struct
from msgspec.structs import replace

from . import packs
from .database import ADD_TO_SUMS, SLOT_S, listed
from .records import FIGURES, Request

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
        owner = self if self.rank <= later.rank else later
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
        db = self._db
        keys = listed(key for own, _, _, replaces, *_ in rows for key in (own, replaces) if key)
        packs.unpack_keys(db, keys)
        found = db.execute("SELECT * FROM requests WHERE key IN (SELECT value FROM json_each(?))", [keys])
        self._known = {key: _Copy(at, rank, own, tuple(figures)) for key, at, rank, own, *figures in found}
        for row in rows:
            self._take(row)
        self._store()

    def _take(self, row: Request) -> None:
        key, at, rank, replaces, *figures = row
        new, old = _Copy(at, rank, self._source, tuple(figures)), self._known.get(key)
        if old:
            if old.source != self._source:
                self.rivals[old.source] = old.rank <= rank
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
