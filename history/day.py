"""One day's work: how much, when, where, what failed and what was slow."""

import sqlite3
import time
from collections import Counter, defaultdict
from datetime import date, timedelta
from operator import sub

from msgspec import Struct, field

from ..config.prices import Prices
from ..state.codec import Json
from ..text.folders import relative
from ..text.times import iso
from .dates import Period
from .deeds import IN_SPAN, Deed, call_of, deeds_where
from .index.database import SLOT_S, fact, listed
from .index.records import ACTIONS
from .usage import Line, costs_by_day, usage_of

GAP_S = 300
_LISTED, _FAILURES_LISTED = 10, 50
_WAITS_FOR_OTHERS = ("Agent", "Task", "Workflow", "AskUserQuestion", "ExitPlanMode")


Span = tuple[float, float, str | None]  # The values of IN_SPAN.
File = tuple[str, str]  # A project, and a path.
Failure = tuple[Deed, Deed | None]  # With its call.


class ProjectDay(Struct):
    path: str
    cost: Line
    active_s: float = 0.0
    actions: int = 0
    prompts: list[Deed] = field(default_factory=list[Deed])
    failures: list[Failure] = field(default_factory=list[Failure])


class _Projects(dict[str, ProjectDay]):
    def __missing__(self, path: str) -> ProjectDay:
        return self.setdefault(path, ProjectDay(path, Line("")))


class WeekDay(Struct):
    day: date
    actions: int
    cost_usd: float | None


class Day(Struct):
    day: date
    project: str | None
    cost: Line
    has_detail: bool
    week: list[WeekDay]
    projects: list[ProjectDay] = field(default_factory=list[ProjectDay])
    sessions: int = 0
    waited_s: float = 0.0
    hours: list[Counter[str]] = field(default_factory=lambda: [Counter[str]() for _ in range(24)])
    edited: Counter[File] = field(default_factory=Counter[File])
    read: Counter[File] = field(default_factory=Counter[File])
    slowest: list[Deed] = field(default_factory=list[Deed])
    agents: Counter[str] = field(default_factory=Counter[str])

    @property
    def active_s(self) -> float:
        return sum(each.active_s for each in self.projects)

    @property
    def actions(self) -> int:
        return sum(each.actions for each in self.projects)

    @property
    def failures(self) -> list[Failure]:
        return sorted((pair for each in self.projects for pair in each.failures), key=lambda pair: pair[0].at)


def week_of(db: sqlite3.Connection, last: date, project: str | None, prices: Prices) -> list[WeekDay]:
    days = [last - timedelta(ago) for ago in reversed(range(7))]
    costs = costs_by_day(db, Period(days[0], last), project, prices)
    asked = f"SELECT count(*) FROM events WHERE {IN_SPAN} AND kind IN {ACTIONS}"

    def actions_on(period: Period) -> int:
        return db.execute(asked, (period.start, period.end, project)).fetchone()[0]

    return [WeekDay(day, actions_on(Period(day, day)), costs.get(str(day), 0.0)) for day in days]


def day_of(db: sqlite3.Connection, day: date, project: str | None, prices: Prices) -> Day:
    period = Period(day, day)
    usage, span = usage_of(db, "project", period, project, prices), (period.start, period.end, project)
    has_detail = period.start >= fact(db, "detail_from")
    report = Day(day, project, usage.total, has_detail, week_of(db, day, project, prices))
    projects = _Projects({line.key: ProjectDay(line.key, line) for line in usage.lines})
    rare = f"{IN_SPAN} AND kind IN ('wait', 'failure', 'prompt', 'agent') ORDER BY at"
    for deed in list(deeds_where(db, rare, *span)):
        own = projects[deed.project]
        if deed.kind == "wait":
            report.waited_s += min(deed.seconds or 0, deed.at - period.start)
        elif deed.kind == "failure":
            own.failures.append((deed, call_of(db, deed)))
        elif deed.kind == "prompt":
            own.prompts.append(deed)
        else:
            report.agents[deed.agent] += 1
    _count_actions(db, report, projects, span)
    slowest = (
        f"events.number IN (SELECT number FROM events WHERE {IN_SPAN} AND seconds > 0 "
        f"AND kind != 'wait' AND tool NOT IN {_WAITS_FOR_OTHERS} ORDER BY seconds DESC, at LIMIT {_LISTED}) "
        "ORDER BY seconds DESC, at"
    )
    report.slowest = list(deeds_where(db, slowest, *span))
    report.projects = sorted(
        projects.values(), key=lambda each: (-each.active_s, -each.cost.amounts.usd, each.path)
    )
    return report


def _count_actions(db: sqlite3.Connection, report: Day, projects: _Projects, span: Span) -> None:
    """A day can have tens of thousands, so each is fetched with as little as will do."""
    paths: dict[int, str] = dict(db.execute("SELECT number, project FROM sessions"))
    failed = listed(call.key for own in projects.values() for _, call in own.failures if call)
    is_on_a_file = "(kind = 'edit' OR tool = 'Read') AND key NOT IN (SELECT value FROM json_each(?4))"
    asked = (
        f"SELECT session, at, min(at + coalesce(seconds, 0), ?2), kind, iif({is_on_a_file}, text, '') "
        f"FROM events WHERE {IN_SPAN} AND kind != 'wait' ORDER BY at"
    )
    moments, kinds = defaultdict[int, list[float]](list), list[tuple[int, float, str]]()
    edited, read = list[File](), list[File]()
    for session, at, ended_at, kind, file in db.execute(asked, (*span, failed)):
        moments[session] += (at, ended_at)
        kinds.append((session, at // SLOT_S, kind))
        if file:
            (edited if kind == "edit" else read).append((paths[session], file))
    report.sessions, report.edited, report.read = len(moments), Counter(edited), Counter(read)
    for (session, slot, kind), count in Counter(kinds).items():
        if kind in ACTIONS:
            projects[paths[session]].actions += count
            report.hours[time.localtime(slot * SLOT_S).tm_hour][kind] += count
    for session, times in moments.items():
        times.sort()
        projects[paths[session]].active_s += sum([gap for gap in map(sub, times[1:], times) if gap <= GAP_S])


def top_files(counts: Counter[File], most: int | None = None) -> list[tuple[str, str, int]]:
    """Each one's project, its path in that, and its count."""
    return [(project, relative(path, project), count) for (project, path), count in counts.most_common(most)]


def _files(counts: Counter[File]) -> list[Json]:
    return [
        {"path": name, "project": project or None, "count": count}
        for project, name, count in top_files(counts, _LISTED)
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


def week_data(week: list[WeekDay]) -> list[Json]:
    return [{"date": str(each.day), "actions": each.actions, "cost_usd": each.cost_usd} for each in week]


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
