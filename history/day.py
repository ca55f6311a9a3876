"""One day's work: how much, when, where, what failed and what was slow."""

import sqlite3
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from ..config.prices import Prices
from ..state.codec import Json
from ..text.times import iso
from .database import fact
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
        """A file within its project."""
        return self.text.removeprefix(f"{self.project}/") if self.project else self.text


@dataclass
class ProjectDay:
    path: str
    cost: Line
    active_s: float = 0.0
    actions: int = 0
    prompts: list[Deed] = field(default_factory=list[Deed])
    edited: Counter[str] = field(default_factory=Counter[str])
    failures: list[tuple[Deed, Deed | None]] = field(
        default_factory=list[tuple[Deed, Deed | None]]
    )  # With their calls.


@dataclass
class Day:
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
    deeds = list(map(Deed._make, db.execute(asked, (start, end, project))))
    failed, moments = (
        {deed.call for deed in deeds if deed.call},
        defaultdict[tuple[str, str], list[float]](list),
    )
    for deed in deeds:
        own = projects.get(deed.project) or projects.setdefault(
            deed.project, ProjectDay(deed.project, Line(""))
        )
        if deed.kind == "wait":
            report.waited_s += min(deed.seconds or 0, deed.at - start)
            continue
        moments[deed.project, deed.session] += [deed.at, min(end, deed.at + (deed.seconds or 0))]
        if deed.kind in ACTIONS:
            own.actions += 1
            report.hours[time.localtime(deed.at).tm_hour][deed.kind] += 1
            if deed.text and deed.key not in failed and (deed.kind == "edit" or deed.tool == "Read"):
                (report.edited if deed.kind == "edit" else report.read)[deed.project, deed.subject] += 1
        elif deed.kind == "failure":
            call = db.execute(f"{DEEDS} WHERE key = ?", [deed.call]).fetchone()
            own.failures.append((deed, call and Deed._make(call)))
        elif deed.kind == "prompt":
            own.prompts.append(deed)
        elif deed.kind == "agent":
            report.agents[deed.agent] += 1
    for (path, _), times in moments.items():
        projects[path].active_s += sum(
            gap for one, other in pairwise(sorted(times)) if (gap := other - one) <= GAP_S
        )
    for (path, name), count in report.edited.items():
        projects[path].edited[name] = count
    timed = (
        deed for deed in deeds if deed.kind in ACTIONS and deed.seconds and deed.tool not in _WAITS_FOR_OTHERS
    )
    report.slowest = sorted(timed, key=lambda deed: -(deed.seconds or 0))[:_LISTED]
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
