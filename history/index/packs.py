"""New requests stay packed as their reader made them. A row for each would take as long as the reading.

Reports need only the sums. A pack is unpacked when one of its requests comes again or is needed by itself.
"""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...cost.request import FIGURES
from .database import LISTED, SLOT_S
from .records import Request, Requests, encode, in_parts

_FIGURES = ", ".join(f"?{5 + at}" for at in range(len(FIGURES)))


class Pack(Struct):
    heading: Requests  # Without its rows.
    rows: bytes
    keys: str
    count: int
    sums: list[tuple[int, ...]]  # A slot, and the FIGURES.
    replaces: bool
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
        span = (min(times), max(times))
        yield Pack(heading, encode(rows), encode(keys).decode(), len(rows), sums, any(replaced), span)


def put(db: sqlite3.Connection, pack: Pack, source: int) -> bool:
    """Stores the pack if all its requests are new, as they nearly always are. Returns whether it did."""
    [number] = db.execute("SELECT coalesce(max(number), 0) + 1 FROM packs").fetchone()
    asked = "INSERT OR IGNORE INTO seen SELECT value, ? FROM json_each(?)"
    new = db.execute(asked, (number, pack.keys)).rowcount
    if is_new := new == pack.count and not pack.replaces:
        db.execute("INSERT INTO packs VALUES (?, ?, ?)", (number, source, pack.rows))
    return is_new


def _unpack(db: sqlite3.Connection, condition: str, *values: str) -> None:
    for source, rows in db.execute(f"SELECT source, rows FROM packs WHERE {condition}", values):
        asked = f"INSERT INTO requests VALUES (?1, ?2, ?3, {source}, {_FIGURES})"
        db.executemany(asked, msgspec.json.decode(rows))
    db.execute(f"DELETE FROM packs WHERE {condition}", values)


def unpack_all(db: sqlite3.Connection) -> None:
    _unpack(db, "true")


def unpack_keys(db: sqlite3.Connection, keys: str) -> None:
    _unpack(db, f"number IN (SELECT pack FROM seen WHERE key IN {LISTED})", keys)


def unpack_sessions(db: sqlite3.Connection, numbers: str) -> None:
    _unpack(db, f"source IN (SELECT number FROM sources WHERE session IN {LISTED})", numbers)
