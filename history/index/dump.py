"""All that the index holds, as records again: for an export, and for a ledger that is written anew."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from ...cost.request import FIGURES
from . import packs
from .database import WITH_SESSIONS
from .records import (
    PASSAGES_IN_A_RECORD,
    ROWS_IN_A_RECORD,
    VERSION,
    Commits,
    Event,
    Events,
    Passages,
    Requests,
    Reset,
    Session,
    in_parts,
)
from .sessions import sessions_of


def of_money(db: sqlite3.Connection) -> Iterator[Session | Reset | Requests]:
    packs.unpack_all(db)
    yield from sessions_of(db).values()
    yield from (Reset(VERSION, *row) for row in db.execute("SELECT profile, at FROM resets"))
    asked = f"SELECT sources.number, id, agent, branch, model, flags FROM sources {WITH_SESSIONS}"
    sources = {row[0]: row[1:] for row in db.execute(asked)}
    rows = db.execute(f"SELECT source, key, at, rank, 0, {', '.join(FIGURES)} FROM requests ORDER BY source")
    for source, own in groupby(rows, itemgetter(0)):
        for some in in_parts(row[1:] for row in own):
            yield Requests(VERSION, *sources[source], rows=some)


def _by_session(
    db: sqlite3.Connection, table: str, fields: str, condition: str = "true", *values: object
) -> Iterator[tuple[str, str, list[Any]]]:
    """A session's id and title, and some of its rows."""
    names = {row[0]: row[1:] for row in db.execute("SELECT number, id, title FROM sessions")}
    rows = db.execute(f"SELECT session, {fields} FROM {table} WHERE {condition} ORDER BY session, at", values)
    for session, own in groupby(rows, itemgetter(0)):
        for some in in_parts(
            (row[1:] for row in own), PASSAGES_IN_A_RECORD if table == "passages" else ROWS_IN_A_RECORD
        ):
            yield *names[session], some


def of_events(db: sqlite3.Connection, condition: str = "true", *values: object) -> Iterator[Events]:
    fields = "key, at, kind, tool, agent, text, seconds, call, actor"
    return (Events(VERSION, *each) for each in _by_session(db, "events", fields, condition, *values))


def of_passages(db: sqlite3.Connection) -> Iterator[Passages]:
    parts = _by_session(db, "passages", "key, at, kind, agent, text, request")
    return (Passages(VERSION, session, rows) for session, _, rows in parts)


def of_commits(db: sqlite3.Connection, condition: str = "true", *values: object) -> Iterator[Commits]:
    fields = "key, at, ended_at, earlier, flags, hashes, branch"
    for session, _, rows in _by_session(db, "commits", fields, condition, *values):
        yield Commits(VERSION, session, [(*row[:3], msgspec.json.decode(row[3]), *row[4:]) for row in rows])


def of_texts(db: sqlite3.Connection) -> Iterator[Events | Passages]:
    for row in db.execute("SELECT id, title FROM sessions WHERE title != ''"):
        yield Events(VERSION, *row, rows=[])
    yield from of_events(db, "text != ''")
    yield from of_passages(db)


def without_text(row: Event) -> Event:
    key, at, kind, tool, agent, _, seconds, call, actor = row
    return key, at, kind, tool, agent, "", seconds, call, actor


def for_the_ledger(session: str, rows: list[Event]) -> Iterator[Events]:
    """The events without their text, since the ledger never expires."""
    return (Events(VERSION, session, "", some) for some in in_parts(map(without_text, rows)))
