"""An event as the index gives it back, with its session and project."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from ..text.folders import relative

Span = tuple[float, float, str | None]  # A start, an end, and a project.
# Of the events table. It comes first in a condition, and takes a Span.
IN_SPAN = (
    "at >= ?1 AND at < ?2 AND (?3 IS NULL OR session IN (SELECT number FROM sessions WHERE project = ?3))"
)


class Deed(NamedTuple):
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


def deeds_where(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[Deed]:
    asked = (
        "SELECT key, at, kind, tool, agent, text, seconds, call, actor, id, project "
        f"FROM events JOIN sessions ON sessions.number = session WHERE {condition}"
    )
    return map(Deed._make, db.execute(asked, values))


def call_of(db: sqlite3.Connection, failure: Deed) -> Deed | None:
    return next(deeds_where(db, "key = ?", failure.call), None)


def failure_in_words(failure: Deed, call: Deed | None) -> str:
    return " → ".join(filter(None, (call.in_words if call else failure.tool, failure.text)))
