"""Medals. They follow from the history alone, so forgetting a session takes its medals along."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

from ...state.codec import Json
from ..index.database import WITH_SESSIONS, is_tool_of
from ..index.records import ACTIONS
from .filters import LOCAL_DAY

_ACTION = f"kind IN {ACTIONS}"
_HOUR = "CAST(strftime('%H', at, 'unixepoch', 'localtime') AS INTEGER)"
# What is counted for each day.
_MEASURES = {
    "actions": f"sum({_ACTION})",
    "edits": "sum(kind = 'edit')",
    "reads": "sum(kind = 'read')",
    "commands": "sum(kind = 'command')",
    "web": "sum(kind = 'web')",
    "agents": "sum(kind = 'agent')",
    "failures": "sum(kind = 'failure')",
    "night": f"sum({_ACTION} AND {_HOUR} < 5)",
    "dawn": f"sum({_ACTION} AND {_HOUR} IN (5, 6))",
    "quick": "sum(kind = 'wait' AND tool = 'permission' AND seconds < 10)",
    "longest_s": (f"max(iif({_ACTION} AND NOT {is_tool_of('question', 'plan')}, coalesce(seconds, 0), 0))"),
}


@dataclass(frozen=True)
class Achievement:
    id: str
    name: str
    rule: str
    goal: int
    progress: int
    earned_on: str | None


def _streaks(days: list[str]) -> Iterator[int]:
    length, before = 0, date.min
    for day in map(date.fromisoformat, days):
        length, before = length + 1 if day - before == timedelta(1) else 1, day
        yield length


def achievements(db: sqlite3.Connection) -> list[Achievement]:
    asked = f"SELECT {LOCAL_DAY}, {', '.join(_MEASURES.values())} FROM events GROUP BY 1 ORDER BY 1"
    rows = db.execute(asked).fetchall()
    days, today = [row[0] for row in rows], str(date.today())
    by_day = {name: [int(row[index] or 0) for row in rows] for index, name in enumerate(_MEASURES, 1)}
    asked = f"SELECT min({LOCAL_DAY}) FROM events {WITH_SESSIONS} WHERE project != '' GROUP BY project"
    firsts = [day for (day,) in db.execute(asked)]

    def medal(name: str, rule: str, goal: int, values: Iterable[int]) -> Achievement:
        reached = list(zip(days, values, strict=True))
        earned_on = next((day for day, value in reached if value >= goal), None)
        progress = min(goal, max((value for _, value in reached), default=0))
        return Achievement(name.lower().replace(" ", "-"), name, rule, goal, progress, earned_on)

    def total(measure: str) -> Iterable[int]:
        return accumulate(by_day[measure])

    # Today can still have a failure.
    clean = [
        0 if failed else min(count, 49) if day == today else count
        for day, count, failed in zip(days, by_day["actions"], by_day["failures"], strict=True)
    ]
    return [
        medal("First steps", "an agent's first action", 1, total("actions")),
        medal("Master builder", "100 edits", 100, total("edits")),
        medal("Bookworm", "500 reads and searches", 500, total("reads")),
        medal("Scientist", "250 commands", 250, total("commands")),
        medal("Carrier pigeon", "25 trips to the web", 25, total("web")),
        medal("Delegator", "25 agents started", 25, total("agents")),
        medal("Night owl", "an action between midnight and 5:00", 1, total("night")),
        medal("Early bird", "an action between 5:00 and 7:00", 1, total("dawn")),
        medal("Clean day", "a whole day of 50 actions with no failure", 50, clean),
        medal("Five-day streak", "work on five days in a row", 5, _streaks(days)),
        medal("Quick answer", "a permission answered within 10 s", 1, total("quick")),
        medal("Patience", "an action of 300 s or more", 300, by_day["longest_s"]),
        medal("Full neighbourhood", "work in five projects", 5, accumulate(map(firsts.count, days))),
        medal("Metropolis", "10,000 actions", 10_000, total("actions")),
    ]


def data(medals: list[Achievement]) -> Json:
    return {"achievements": [{**vars(each), "earned": each.earned_on is not None} for each in medals]}
