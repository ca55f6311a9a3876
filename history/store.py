"""Takes records into the index. Each counts once, in whatever order and however often they come."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import add, sub
from typing import Any

import msgspec

from . import ledger, packs, words
from .database import SLOT_S, fact, set_facts
from .packs import ROWS_IN_A_PACK, Pack
from .records import (
    EVERYTHING,
    FIGURES,
    VERSION,
    Event,
    Events,
    Forgetting,
    Record,
    Request,
    Requests,
    Reset,
    Session,
    encode,
    key_of,
)

_LISTED = "(SELECT value FROM json_each(?))"
_NAMES = ", ".join(FIGURES)
_ADD_SUMS = (
    f"INSERT INTO sums VALUES (?, ?{', ?' * len(FIGURES)}) ON CONFLICT (source, slot) DO UPDATE SET "
    + ", ".join(f"{name} = {name} + excluded.{name}" for name in FIGURES)
)
_NOTHING = (0,) * len(FIGURES)
_session = msgspec.json.Decoder(Session).decode


def listed(values: Iterable[object]) -> str:
    """For `json_each`."""
    return encode(list(values)).decode()


def sessions_of(db: sqlite3.Connection) -> dict[int, Session]:
    return {number: _session(record) for number, record in db.execute("SELECT number, record FROM sessions")}


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.news: list[Record] = []  # What the ledger has yet to get.
        self.added = 0  # Requests.
        self._sessions: dict[str, tuple[int, Session]] = {}
        self._forgotten: dict[int, float] = dict(db.execute("SELECT * FROM forgotten_scopes"))

    def commit(self) -> None:
        """The ledger first: what it has and the index lacks is taken in again."""
        ledger.append(self.news)
        self.news = []
        self._note_position()

    def _note_position(self) -> None:
        inode, size = ledger.position()
        if (inode, size) != (fact(self.db, "ledger_inode"), fact(self.db, "ledger_size")):
            set_facts(self.db, ledger_inode=inode, ledger_size=size)
        self.db.commit()

    def follow_ledger(self) -> None:
        (inode, size), known = ledger.position(), int(fact(self.db, "ledger_size"))
        is_same = inode == fact(self.db, "ledger_inode") and size >= known
        if size and not (is_same and size == known):
            for record in ledger.read(known if is_same else 0):
                self.take(record)
                self.news = []
        if known and not is_same:  # It may lack what the index has.
            self.write_ledger_anew()
        self._note_position()

    def write_ledger_anew(self) -> None:
        self.db.commit()
        keys = (key for (key,) in self.db.execute("SELECT key FROM forgotten_keys"))
        forgettings = [Forgetting(VERSION, until, [scope]) for scope, until in self._forgotten.items()]
        forgettings += [Forgetting(VERSION, 0, keys=some) for some in _in_parts(keys)]
        events = (part for each in self.event_records() for part in _figures_of(each.session, each.rows))
        ledger.replace(record for each in (forgettings, self.records(), events) for record in each)
        self._note_position()

    def records(self) -> Iterator[Record]:
        packs.unpack_all(db := self.db)
        yield from sessions_of(db).values()
        yield from (Reset(VERSION, *row) for row in db.execute("SELECT * FROM resets"))
        named = (
            "SELECT sources.number, id, agent, branch, model, flags FROM sources "
            "JOIN sessions ON sessions.number = session"
        )
        sources = {row[0]: row[1:] for row in db.execute(named)}
        rows = db.execute(f"SELECT source, key, at, rank, 0, {_NAMES} FROM requests ORDER BY source")
        for source, own in groupby(rows, lambda row: row[0]):
            yield from (
                Requests(VERSION, *sources[source], rows=some) for some in _in_parts(row[1:] for row in own)
            )

    def event_records(self) -> Iterator[Events]:
        names = {row[0]: row[1:] for row in self.db.execute("SELECT number, id, title FROM sessions")}
        fields = "session, key, at, kind, tool, agent, text, seconds, call, actor"
        for session, own in groupby(
            self.db.execute(f"SELECT {fields} FROM events ORDER BY session, at"), lambda row: row[0]
        ):
            yield from (
                Events(VERSION, *names[session], rows=some) for some in _in_parts(row[1:] for row in own)
            )

    def take(self, record: Record) -> None:
        if isinstance(record, Requests):
            self._take_requests(record)
        elif isinstance(record, Session):
            self._take_session(record)
        elif isinstance(record, Events):
            self._take_events(record)
        elif isinstance(record, Forgetting):
            self._forget(record)
        elif record.at >= self._forgotten.get(EVERYTHING, 0):
            self.news += [record] * self.db.execute(
                "INSERT OR IGNORE INTO resets VALUES (?, ?)", (record.profile, record.at)
            ).rowcount

    def session(self, name: str) -> tuple[int, Session] | None:
        if name not in self._sessions:
            for number, record in self.db.execute("SELECT number, record FROM sessions WHERE id = ?", [name]):
                self._sessions[name] = (number, _session(record))
        return self._sessions.get(name)

    def forgotten_until(self, session: Session) -> float:
        forgotten = self._forgotten
        scopes = (EVERYTHING, key_of("session", session.id), key_of("project", session.project))
        return max(forgotten.get(scope, 0) for scope in scopes) if forgotten else 0

    def _take_session(self, given: Session) -> None:
        number, known = self.session(given.id) or (None, None)
        session = known.merged(given) if known else given
        if until := self.forgotten_until(session):
            if session.last_at < until:
                return
            # What the client charged includes what is forgotten, also after a resume.
            if session.started_at < until or key_of("session", session.id) in self._forgotten:
                session = msgspec.structs.replace(session, charged_usd=None, saved=[])
        if session != known:
            self._write_session(number, session)
            self.news.append(session)

    def _write_session(self, number: int | None, session: Session) -> None:
        cursor = self.db.execute(
            "INSERT INTO sessions (number, id, project, profile, record) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (number) DO UPDATE "
            "SET project = excluded.project, profile = excluded.profile, record = excluded.record",
            (number, session.id, session.project, session.profile, encode(session)),
        )
        self._sessions[session.id] = (number or cursor.lastrowid or 0, session)

    def _remembered(self, session: Session, rows: list[Any]) -> list[Any]:
        """Of rows that begin with a key and a time."""
        if not self._forgotten:
            return rows
        asked = self.db.execute(
            f"SELECT key FROM forgotten_keys WHERE key IN {_LISTED}", [listed(row[0] for row in rows)]
        )
        gone, until = {key for (key,) in asked}, self.forgotten_until(session)
        return [row for row in rows if row[1] >= until and row[0] not in gone]

    def _source(self, session: int, given: Requests) -> int:
        fields = (session, given.agent, given.branch, given.model, given.flags)
        asked = "SELECT number FROM sources WHERE (session, agent, branch, model, flags) = (?, ?, ?, ?, ?)"
        if found := self.db.execute(asked, fields).fetchone():
            return found[0]
        return self.db.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid or 0

    def _take_requests(self, given: Requests) -> None:
        if found := self.session(given.session):
            for pack in packs.packed(
                msgspec.structs.replace(given, rows=self._remembered(found[1], given.rows))
            ):
                self._add_pack(found[0], pack)

    def take_pack(self, pack: Pack) -> None:
        if self._forgotten:
            self._take_requests(pack.requests())
        elif found := self.session(pack.heading.session):
            self._add_pack(found[0], pack)

    def _add_pack(self, session: int, pack: Pack) -> None:
        db, source = self.db, self._source(session, pack.heading)
        if packs.put(db, pack, source):
            db.executemany(_ADD_SUMS, [(source, *each) for each in pack.sums])
            self.added += pack.count
            self.news.append(pack.for_the_ledger())
            return
        given = pack.requests()
        keys = listed(key for row in given.rows for key in (row[0], row[3]) if key)
        packs.unpack_keys(db, keys)
        known = {row[0]: row for row in db.execute(f"SELECT * FROM requests WHERE key IN {_LISTED}", [keys])}
        self._merge_requests(given, source, known)

    def _merge_requests(self, given: Requests, source: int, known: dict[int, tuple[int, ...]]) -> None:
        db = self.db
        changed: dict[int, tuple[int, ...]] = {}
        sums: dict[tuple[int, int], tuple[int, ...]] = {}
        news: list[Request] = []
        rivals: dict[int, bool] = {}  # Other sources with the same requests, and whether they own them.
        for row in given.rows:
            key, at, rank, replaces = row[:4]
            new, old = (key, at, rank, source, *row[4:]), known.get(key)
            if old:
                rivals[old[3]] = old[2] <= rank
                owner, figures = old[:4] if old[2] <= rank else new[:4], max(old[4:], new[4:], key=_size)
                if (new := owner + figures) == old:
                    continue
            for gone in filter(None, (old, known.pop(replaces, None))):
                slot = (gone[3], gone[1] // SLOT_S)
                sums[slot] = tuple(map(sub, sums.get(slot, _NOTHING), gone[4:]))
            if replaces:
                db.execute("DELETE FROM requests WHERE key = ?", [replaces])
                changed.pop(replaces, None)
            slot = (new[3], new[1] // SLOT_S)
            sums[slot] = tuple(map(add, sums.get(slot, _NOTHING), new[4:]))
            known[key] = changed[key] = new
            self.added += not old
            news.append(row)
        db.executemany(
            f"INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?{', ?' * len(FIGURES)})", changed.values()
        )
        db.executemany(_ADD_SUMS, [slot + figures for slot, figures in sums.items()])
        db.executemany(
            (
                "DELETE FROM sums WHERE (source, slot) = (?, ?) "
                "AND requests + input + output + read + write_5m + write_1h = 0"
            ),
            [slot for slot, figures in sums.items() if min(figures) < 0],
        )
        self.news += [msgspec.structs.replace(given, rows=some) for some in _in_parts(news)]
        rivals.pop(source, None)
        for rival, owns in rivals.items():
            [name] = db.execute(
                "SELECT id FROM sessions JOIN sources ON sessions.number = session WHERE sources.number = ?",
                [rival],
            ).fetchone()
            if name != given.session:
                self._take_session(
                    Session(VERSION, given.session, parent=name)
                    if owns
                    else Session(VERSION, name, parent=given.session)
                )

    def _take_events(self, given: Events) -> None:
        if found := self.session(given.session):
            db, kept_from = self.db, fact(self.db, "detail_from")
            rows = self._remembered(found[1], given.rows)
            rows = [row if row[1] >= kept_from else (*row[:5], "", *row[6:]) for row in rows]
            [last] = db.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()
            added = f"INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, {found[0]})"
            if db.executemany(added, rows).rowcount < len(rows):
                db.executemany(
                    "UPDATE events SET text = iif(text = '', ?, text), "
                    "seconds = coalesce(seconds, ?) WHERE key = ?",
                    ((row[5], row[6], row[0]) for row in rows),
                )
                new = {key for (key,) in db.execute("SELECT key FROM events WHERE number > ?", [last])}
                rows = [row for row in rows if row[0] in new]
            self.news += _figures_of(given.session, rows)
            self.describe(given.session, given.title)

    def describe(self, name: str, title: str = "", transcript: str = "") -> None:
        """With what is no figure, and so stays out of the ledger."""
        if found := self.session(name):
            session = found[1]
            title *= session.last_at >= fact(self.db, "detail_from")
            title *= session.started_at >= self.forgotten_until(session)
            asked = (
                "UPDATE sessions SET title = iif(?1 = '', title, ?1), transcript = iif(?2 = '', "
                "transcript, ?2) WHERE number = ?3"
            )
            self.db.execute(asked, (title, transcript, found[0]))

    def _forget(self, given: Forgetting) -> None:
        db = self.db
        self._forgotten |= {scope: max(given.until, self._forgotten.get(scope, 0)) for scope in given.scopes}
        db.executemany(
            "INSERT OR REPLACE INTO forgotten_scopes VALUES (?, ?)",
            [(scope, self._forgotten[scope]) for scope in given.scopes],
        )
        db.executemany("INSERT OR IGNORE INTO forgotten_keys VALUES (?)", zip(given.keys))
        self.news.append(given)
        sessions = sessions_of(db)
        untils = {
            number: until
            for number, each in sessions.items()
            if each.started_at < (until := self.forgotten_until(each))
        }
        db.execute("DELETE FROM resets WHERE at < ?", [self._forgotten.get(EVERYTHING, 0)])
        if not untils:
            return
        words.drop(db)
        packs.unpack_all(db)
        db.execute("CREATE TEMP TABLE untils (session INTEGER PRIMARY KEY, until REAL)")
        db.executemany("INSERT INTO untils VALUES (?, ?)", untils.items())
        db.execute(
            "DELETE FROM events WHERE at < (SELECT until FROM untils WHERE untils.session = events.session)"
        )
        db.execute(
            "DELETE FROM requests WHERE at < (SELECT until FROM untils JOIN sources USING (session) "
            "WHERE number = source)"
        )
        db.execute("DROP TABLE untils")
        db.execute("DELETE FROM sums")
        totals = ", ".join(f"sum({name})" for name in FIGURES)
        db.execute(f"INSERT INTO sums SELECT source, at / {SLOT_S}, {totals} FROM requests GROUP BY 1, 2")
        db.execute("DELETE FROM sources WHERE number NOT IN (SELECT source FROM sums)")
        for number, until in untils.items():
            self._write_session(number, msgspec.structs.replace(sessions[number], charged_usd=None, saved=[]))
            db.execute("UPDATE sessions SET title = '' WHERE number = ?", [number])
            if sessions[number].last_at < until:
                db.execute("DELETE FROM sessions WHERE number = ?", [number])
        db.execute("DELETE FROM events WHERE session NOT IN (SELECT number FROM sessions)")
        self._sessions = {}


def _figures_of(session: str, rows: list[Event]) -> list[Record]:
    """For the ledger, from which no text could be taken again."""
    figures = [
        (key, at, kind, tool, agent, "", seconds, call, actor)
        for key, at, kind, tool, agent, _, seconds, call, actor in rows
    ]
    return [Events(VERSION, session, "", some) for some in _in_parts(figures)]


def _size(figures: tuple[int, ...]) -> int:
    return sum(figures[1:7])


def _in_parts(rows: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_IN_A_PACK)):
        yield some
