"""An event as the index gives it back, with its session and project."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from ...text.folders import relative
from ..index.database import WITH_SESSIONS


class HistoryEvent(NamedTuple):
    key: int
    at: float
    kind: str
    tool: str
    agent: str
    text: str
    seconds: float | None
    call: int | None  # Of a failure: the key of what failed.
    actor: int
    session: str
    project: str

    @property
    def subject(self) -> str:
        return relative(self.text, self.project)

    @property
    def in_words(self) -> str:
        return ": ".join(filter(None, (self.tool, self.subject)))


def events_where(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[HistoryEvent]:
    asked = (
        "SELECT key, at, kind, tool, agent, text, seconds, call, actor, id, project "
        f"FROM events {WITH_SESSIONS} WHERE {condition}"
    )
    return map(HistoryEvent._make, db.execute(asked, values))


def call_of(db: sqlite3.Connection, failure: HistoryEvent) -> HistoryEvent | None:
    return next(events_where(db, "key = ?", failure.call), None)


def failure_in_words(failure: HistoryEvent, call: HistoryEvent | None) -> str:
    return " → ".join(filter(None, (call.in_words if call else failure.tool, failure.text)))
