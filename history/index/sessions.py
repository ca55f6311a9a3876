"""The sessions in the index. Other tables name one by its number."""

import sqlite3

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from .records import Session, encode

_decode = msgspec.json.Decoder(Session).decode


class Numbered(Struct):
    number: int
    session: Session


def sessions_of(db: sqlite3.Connection) -> dict[int, Session]:
    return {number: _decode(record) for number, record in db.execute("SELECT number, record FROM sessions")}


def without_total(session: Session) -> Session:
    """For one of which a part is forgotten: what the client charged includes that, also after a resume."""
    return replace(session, charged_usd=None, saved=[])


class Sessions:
    """By id. Each is read once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._known = db, dict[str, Numbered]()

    def get(self, name: str) -> Numbered | None:
        if name not in self._known:
            for number, record in self._db.execute(
                "SELECT number, record FROM sessions WHERE id = ?", [name]
            ):
                self._known[name] = Numbered(number, _decode(record))
        return self._known.get(name)

    def put(self, session: Session) -> None:
        known, fields = self.get(session.id), (session.project, session.profile, encode(session), session.id)
        if known:
            self._db.execute(
                "UPDATE sessions SET (project, profile, record) = (?, ?, ?) WHERE id = ?", fields
            )
            number = known.number
        else:
            asked = "INSERT INTO sessions (project, profile, record, id) VALUES (?, ?, ?, ?)"
            number = self._db.execute(asked, fields).lastrowid or 0
        self._known[session.id] = Numbered(number, session)

    def remove(self, numbers: list[int]) -> None:
        self._db.executemany("DELETE FROM sessions WHERE number = ?", zip(numbers))
        self._known.clear()
