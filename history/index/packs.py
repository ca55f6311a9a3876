"""New requests stay packed as their reader made them. A row for each would take as long as the reading.

Reports need only the sums. A pack is unpacked when one of its requests comes again or is needed by itself.

The table `seen` lists each key, to tell whether a request has come before. A pack whose keys lie in a range
of their own needs no such list: it has one row in `ranges`, until another key comes into that range.
"""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...cost.request import FIGURES
from .database import LISTED, SLOT_S, listed
from .records import Request, Requests, encode, in_parts

_FIGURES = ", ".join(f"?{5 + at}" for at in range(len(FIGURES)))
# Ranges never overlap each other, so the search can end at the first that reaches ?2.
_OVERLAPS = "low <= ?2 AND high BETWEEN ?1 AND coalesce((SELECT min(high) FROM ranges WHERE high >= ?2), ?2)"
_NEXT_AND_NEIGHBOURS = (
    "SELECT coalesce(max(number), 0) + 1, EXISTS (SELECT 1 FROM seen WHERE key BETWEEN ? AND ?) FROM packs"
)


class Pack(Struct):
    heading: Requests  # Without its rows.
    rows: bytes
    keys: str
    count: int
    key_range: tuple[int, int]  # The lowest key, and the highest.
    sums: list[tuple[int, ...]]  # A slot, and the FIGURES.
    needs_merging: bool  # A request is in it twice, or replaces another.
    span: tuple[int, int]  # The first time, and the last.

    def requests(self) -> Requests:
        return replace(self.heading, rows=msgspec.json.decode(self.rows, type=list[Request]))

    def for_the_ledger(self) -> Requests:
        return replace(self.heading, rows=msgspec.Raw(self.rows))


def packed(given: Requests) -> Iterator[Pack]:
    heading = replace(given, rows=[])
    for rows in in_parts(given.rows):
        keys, times, _, replaced, *figures = zip(*rows, strict=True)
        sums, begin = list[tuple[int, ...]](), 0
        for slot, own in groupby([at // SLOT_S for at in times]):
            end = begin + len(list(own))
            sums.append((slot, *[sum(column[begin:end]) for column in figures]))
            begin = end
        span, key_range = (min(times), max(times)), (min(keys), max(keys))
        needs_merging = any(replaced) or len(set(keys)) < len(keys)
        listed_keys = encode(keys).decode()
        yield Pack(heading, encode(rows), listed_keys, len(rows), key_range, sums, needs_merging, span)


def put(db: sqlite3.Connection, pack: Pack, source: int) -> bool:
    """Stores the pack if all its requests are new, as they nearly always are. Returns whether it did."""
    _list_keys(db, _OVERLAPS, *pack.key_range)
    number, has_neighbours = db.execute(_NEXT_AND_NEIGHBOURS, pack.key_range).fetchone()
    if has_neighbours or pack.needs_merging:
        asked = "INSERT OR IGNORE INTO seen SELECT value, ? FROM json_each(?)"
        if db.execute(asked, (number, pack.keys)).rowcount < pack.count or pack.needs_merging:
            return False
    else:
        db.execute("INSERT INTO ranges (low, high, pack) VALUES (?, ?, ?)", (*pack.key_range, number))
    db.execute("INSERT INTO packs VALUES (?, ?, ?)", (number, source, pack.rows))
    return True


def _list_keys(db: sqlite3.Connection, condition: str, *values: object) -> None:
    """Replaces these ranges with their keys."""
    asked = f"SELECT high, pack, rows FROM ranges JOIN packs ON number = pack WHERE {condition}"
    for high, number, rows in db.execute(asked, values).fetchall():
        keys = listed(row[0] for row in msgspec.json.decode(rows))
        db.execute("INSERT INTO seen SELECT value, ? FROM json_each(?)", (number, keys))
        db.execute("DELETE FROM ranges WHERE high = ?", [high])


def _unpack(db: sqlite3.Connection, condition: str, *values: str) -> None:
    _list_keys(db, condition, *values)
    for source, rows in db.execute(f"SELECT source, rows FROM packs WHERE {condition}", values):
        asked = f"INSERT INTO requests VALUES (?1, ?2, ?3, {source}, {_FIGURES})"
        db.executemany(asked, msgspec.json.decode(rows))
    db.execute(f"DELETE FROM packs WHERE {condition}", values)


def unpack_all(db: sqlite3.Connection) -> None:
    _unpack(db, "true")


def unpack_keys(db: sqlite3.Connection, keys: list[int]) -> None:
    if keys:
        _list_keys(db, _OVERLAPS, min(keys), max(keys))
        _unpack(db, f"number IN (SELECT pack FROM seen WHERE key IN {LISTED})", listed(keys))


def unpack_sessions(db: sqlite3.Connection, numbers: str) -> None:
    _unpack(db, f"source IN (SELECT number FROM sources WHERE session IN {LISTED})", numbers)
