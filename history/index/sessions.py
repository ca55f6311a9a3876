"""The sessions in the index. Other tables name a session by its number."""

import sqlite3

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from .records import Session, encode

_decode = msgspec.json.Decoder(Session).decode
_PUT = (
    "INSERT INTO sessions (id, project, profile, record) VALUES (?1, ?2, ?3, ?4) "
    "ON CONFLICT (id) DO UPDATE SET (project, profile, record) = (?2, ?3, ?4)"
)


class Numbered(Struct):
    number: int
    session: Session


def sessions_of(db: sqlite3.Connection) -> dict[int, Session]:
    return {number: _decode(record) for number, record in db.execute("SELECT number, record FROM sessions")}


def without_total(session: Session) -> Session:
    """For a partly forgotten session: the client's total includes that part, even after a resume."""
    return replace(session, charged_usd=None, saved=[])


class Sessions:
    """The sessions by id. Each is read from the index once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._known = db, dict[str, Numbered]()

    def get(self, name: str) -> Numbered | None:
        if name not in self._known:
            asked = "SELECT number, record FROM sessions WHERE id = ?"
            for number, record in self._db.execute(asked, [name]):
                self._known[name] = Numbered(number, _decode(record))
        return self._known.get(name)

    def put(self, session: Session) -> None:
        self._db.execute(_PUT, (session.id, session.project, session.profile, encode(session)))
        if known := self._known.get(session.id):
            self._known[session.id] = Numbered(known.number, session)

    def remove(self, numbers: list[int]) -> None:
        self._db.executemany("DELETE FROM sessions WHERE number = ?", zip(numbers))
        self._known.clear()
