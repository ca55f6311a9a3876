"""One day's work: how much, when, where, what failed and what was slow."""

import sqlite3
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct, field

from ..config.prices import Prices
from ..state.codec import Json
from ..text.times import iso
from .database import SLOT_S, fact
from .dates import Period
from .records import ACTIONS
from .usage import Line, usage_of

GAP_S = 300
_LISTED, _FAILURES_LISTED = 10, 50
_WAITS_FOR_OTHERS = ("Agent", "Task", "Workflow", "AskUserQuestion", "ExitPlanMode")


class Deed(NamedTuple):
    key: int
    at: float
    kind: str
    tool: str
    agent: str
    text: str
    seconds: float | None
    call: int | None
    actor: int
    session: str
    project: str

    @property
    def subject(self) -> str:
        return _within(self.project, self.text)


def _within(project: str, path: str) -> str:
    return path.removeprefix(f"{project}/") if project else path


class ProjectDay(Struct):
    path: str
    cost: Line
    active_s: float = 0.0
    actions: int = 0
    prompts: list[Deed] = field(default_factory=list[Deed])
    edited: Counter[str] = field(default_factory=Counter[str])
    failures: list[tuple[Deed, Deed | None]] = field(
        default_factory=list[tuple[Deed, Deed | None]]
    )  # With their calls.


class Day(Struct):
    day: date
    project: str | None
    cost: Line
    has_detail: bool
    week: list[tuple[date, int, float | None]] = field(default_factory=list[tuple[date, int, float | None]])
    projects: list[ProjectDay] = field(default_factory=list[ProjectDay])
    sessions: int = 0
    waited_s: float = 0.0
    hours: list[Counter[str]] = field(default_factory=lambda: [Counter[str]() for _ in range(24)])
    edited: Counter[tuple[str, str]] = field(default_factory=Counter[tuple[str, str]])  # By project and file.
    read: Counter[tuple[str, str]] = field(default_factory=Counter[tuple[str, str]])
    slowest: list[Deed] = field(default_factory=list[Deed])
    agents: Counter[str] = field(default_factory=Counter[str])

    @property
    def active_s(self) -> float:
        return sum(each.active_s for each in self.projects)

    @property
    def actions(self) -> int:
        return sum(each.actions for each in self.projects)

    @property
    def failures(self) -> list[tuple[Deed, Deed | None]]:
        return sorted((pair for each in self.projects for pair in each.failures), key=lambda pair: pair[0].at)


DEEDS = (
    "SELECT key, at, kind, tool, agent, text, seconds, call, actor, id, project "
    "FROM events JOIN sessions ON sessions.number = session"
)


def week_of(
    db: sqlite3.Connection, last: date, project: str | None, prices: Prices
) -> list[tuple[date, int, float | None]]:
    days = [last - timedelta(ago) for ago in reversed(range(7))]
    costs = {
        line.key: line.amounts.cost_usd
        for line in usage_of(db, "daily", Period(days[0], last), project, prices, beyond=False).lines
    }
    asked = (
        f"SELECT count(*) FROM events WHERE at >= ?1 AND at < ?2 AND kind IN {ACTIONS} "
        "AND (?3 IS NULL OR session IN (SELECT number FROM sessions WHERE project = ?3))"
    )
    counts = (
        db.execute(asked, (Period(day).start, Period(day, day).end, project)).fetchone()[0] for day in days
    )
    return [(day, count, costs.get(str(day), 0.0)) for day, count in zip(days, counts, strict=True)]


def day_of(db: sqlite3.Connection, day: date, project: str | None, prices: Prices) -> Day:
    period = Period(day, day)
    usage, start, end = usage_of(db, "project", period, project, prices), period.start, period.end
    report = Day(
        day, project, usage.total, start >= fact(db, "detail_from"), week_of(db, day, project, prices)
    )
    projects = {line.key: ProjectDay(line.key, line) for line in usage.lines}
    asked = f"{DEEDS} WHERE at >= ?1 AND at < ?2 AND (?3 IS NULL OR project = ?3) ORDER BY at"
    rows = db.execute(asked, (start, end, project)).fetchall()  # A Deed for each would double the time.
    failed, moments = {row[7] for row in rows if row[7]}, defaultdict[tuple[str, str], list[float]](list)
    actions, files = list[tuple[float, str, str]](), list[tuple[str, str, bool]]()
    for row in rows:
        key, at, kind, tool, agent, text, seconds, call, _, session, path = row
        own = projects.get(path) or projects.setdefault(path, ProjectDay(path, Line("")))
        if kind == "wait":
            report.waited_s += min(seconds or 0, at - start)
            continue
        ended = at + seconds if seconds else at
        moments[path, session] += (at, ended if ended < end else end)
        if kind in ACTIONS:
            actions.append((at // SLOT_S, kind, path))
            if text and (kind == "edit" or tool == "Read") and key not in failed:
                files.append((path, text, kind == "edit"))
        elif kind == "failure":
            found = db.execute(f"{DEEDS} WHERE key = ?", [call]).fetchone()
            own.failures.append((Deed._make(row), found and Deed._make(found)))
        elif kind == "prompt":
            own.prompts.append(Deed._make(row))
        elif kind == "agent":
            report.agents[agent] += 1
    for (slot, kind, path), count in Counter(actions).items():
        projects[path].actions += count
        report.hours[time.localtime(slot * SLOT_S).tm_hour][kind] += count
    for (path, text, is_edit), count in Counter(files).items():
        name, counts = _within(path, text), report.edited if is_edit else report.read
        counts[path, name] = counts.get((path, name), 0) + count
    for (path, _), times in moments.items():
        projects[path].active_s += sum(
            gap for one, other in pairwise(sorted(times)) if (gap := other - one) <= GAP_S
        )
    for (path, name), count in report.edited.items():
        projects[path].edited[name] = count
    timed = [row for row in rows if row[6] and row[2] in ACTIONS and row[3] not in _WAITS_FOR_OTHERS]
    report.slowest = list(map(Deed._make, sorted(timed, key=itemgetter(6), reverse=True)[:_LISTED]))
    report.sessions = len(moments)
    report.projects = sorted(
        projects.values(), key=lambda each: (-each.active_s, -each.cost.amounts.usd, each.path)
    )
    return report


def _files(counts: Counter[tuple[str, str]]) -> list[Json]:
    return [
        {"path": name, "project": path or None, "count": count}
        for (path, name), count in counts.most_common(_LISTED)
    ]


def _deed(deed: Deed, call: Deed | None) -> Json:
    tool, text = (call.tool, call.subject or None) if call else (deed.tool or None, None)
    return {
        "time": iso(deed.at),
        "session_id": deed.session,
        "project": deed.project or None,
        "tool": tool,
        "text": text,
    }


def week_data(week: list[tuple[date, int, float | None]]) -> list[Json]:
    return [{"date": str(day), "actions": count, "cost_usd": usd} for day, count, usd in week]


def data(report: Day) -> Json:
    failures = report.failures
    return {
        "date": str(report.day),
        "project": report.project,
        "has_detail": report.has_detail,
        "sessions": report.sessions,
        "prompts": sum(len(each.prompts) for each in report.projects),
        "actions": report.actions,
        "active_s": report.active_s,
        "failures": len(failures),
        "waited_s": report.waited_s,
        "cost_usd": report.cost.amounts.cost_usd,
        "unattributed_usd": report.cost.unattributed_usd,
        "unpriced_models": sorted(report.cost.amounts.unpriced_models),
        "hours": [
            {"hour": hour, **{kind: counts[kind] for kind in ACTIONS}}
            for hour, counts in enumerate(report.hours)
        ],
        "projects": [
            {
                "project": each.path or None,
                "active_s": each.active_s,
                "actions": each.actions,
                "failures": len(each.failures),
                "cost_usd": each.cost.amounts.cost_usd,
                "prompts": [deed.text for deed in each.prompts if deed.text],
            }
            for each in report.projects
        ],
        "last_7_days": week_data(report.week),
        "most_edited": _files(report.edited),
        "most_read": _files(report.read),
        "slowest": [_deed(deed, deed) | {"duration_s": deed.seconds} for deed in report.slowest],
        "errors": [
            _deed(deed, call) | {"error": deed.text or None} for deed, call in failures[-_FAILURES_LISTED:]
        ],
        "agents": [{"type": name, "count": count} for name, count in report.agents.most_common()],
    }
