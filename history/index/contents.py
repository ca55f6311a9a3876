"""All that the index holds, as records again: for an export, and for a ledger that is written anew."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from . import packs
from .records import FIGURES, VERSION, Event, Events, Requests, Reset, Session, in_parts
from .sessions import sessions_of


def of_money(db: sqlite3.Connection) -> Iterator[Session | Reset | Requests]:
    packs.unpack_all(db)
    yield from sessions_of(db).values()
    yield from (Reset(VERSION, *row) for row in db.execute("SELECT profile, at FROM resets"))
    asked = (
        "SELECT sources.number, id, agent, branch, model, flags "
        "FROM sources JOIN sessions ON sessions.number = session"
    )
    sources = {row[0]: row[1:] for row in db.execute(asked)}
    rows = db.execute(f"SELECT source, key, at, rank, 0, {', '.join(FIGURES)} FROM requests ORDER BY source")
    for source, own in groupby(rows, itemgetter(0)):
        for some in in_parts(row[1:] for row in own):
            yield Requests(VERSION, *sources[source], rows=some)


def of_events(db: sqlite3.Connection, condition: str = "true", *values: object) -> Iterator[Events]:
    names = {row[0]: row[1:] for row in db.execute("SELECT number, id, title FROM sessions")}
    fields = "key, at, kind, tool, agent, text, seconds, call, actor"
    rows = db.execute(f"SELECT session, {fields} FROM events WHERE {condition} ORDER BY session, at", values)
    for session, own in groupby(rows, itemgetter(0)):
        for some in in_parts(row[1:] for row in own):
            yield Events(VERSION, *names[session], rows=some)


def of_texts(db: sqlite3.Connection) -> Iterator[Events]:
    yield from (
        Events(VERSION, *row, rows=[])
        for row in db.execute("SELECT id, title FROM sessions WHERE title != ''")
    )
    yield from of_events(db, "text != ''")


def without_text(row: Event) -> Event:
    key, at, kind, tool, agent, _, seconds, call, actor = row
    return key, at, kind, tool, agent, "", seconds, call, actor


def for_the_ledger(session: str, rows: list[Event]) -> Iterator[Events]:
    """No text could be taken from there again."""
    return (Events(VERSION, session, "", some) for some in in_parts(map(without_text, rows)))
