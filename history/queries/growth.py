"""What the city has grown from: the days, the projects and the uses of tools."""

import sqlite3

from ..index.records import ACTIONS
from .filters import IN_SPAN, LOCAL_DAY, Scope


def uses_of_tools(db: sqlite3.Connection, scope: Scope) -> list[tuple[str, str, int]]:
    """Each kind and tool with its count. A prompt counts too."""
    asked = f"SELECT kind, tool, count(*) FROM events WHERE {IN_SPAN} AND kind IN {(*ACTIONS, 'prompt')}"
    return db.execute(f"{asked} GROUP BY 1, 2", scope.span(db)).fetchall()


def active_days(db: sqlite3.Connection) -> list[str]:
    """The latest first."""
    return [day for (day,) in db.execute(f"SELECT DISTINCT {LOCAL_DAY} FROM events ORDER BY 1 DESC")]


def projects(db: sqlite3.Connection) -> list[tuple[str, float]]:
    """Each with the time of its last activity, the oldest project first."""
    return db.execute(
        "SELECT project, max(json_extract(CAST(record AS TEXT), '$.last_at')) FROM sessions "
        "WHERE project != '' GROUP BY 1 ORDER BY min(json_extract(CAST(record AS TEXT), '$.started_at'))"
    ).fetchall()
