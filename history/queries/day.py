"""One day's work: how much, when, where, what failed and what was slow."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from operator import itemgetter

from msgspec import Struct, field

from ...config.prices import Prices
from ...state.codec import Json
from ...text.folders import labels_of, relative
from ...text.times import iso
from ..dates import Period
from ..index.database import IS_NO_ACTION, fact
from ..index.records import ACTIONS, MAX_TIME
from . import activity
from .events import HistoryEvent, call_of, events_where
from .filters import IN_SPAN, Scope, Span
from .usage import Line, costs_by_day, usage_of

_LISTED, _FAILURES_LISTED = 10, 50

Failure = tuple[HistoryEvent, HistoryEvent | None]  # A failure, and the tool call that failed.


class File(Struct):
    project: str
    path: str  # Relative to the project.
    count: int


class ProjectDay(Struct):
    path: str
    cost: Line
    active_s: float = 0.0
    actions: int = 0
    prompts: list[HistoryEvent] = []
    failures: list[Failure] = []
    edited: Counter[str] = field(default_factory=Counter[str])
    read: Counter[str] = field(default_factory=Counter[str])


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
    projects: list[ProjectDay] = []
    sessions: int = 0
    waited_s: float = 0.0
    hours: list[Counter[str]] = field(default_factory=lambda: [Counter[str]() for _ in range(24)])
    slowest: list[HistoryEvent] = []
    agents: Counter[str] = field(default_factory=Counter[str])

    @property
    def active_s(self) -> float:
        return sum(each.active_s for each in self.projects)

    @property
    def actions(self) -> int:
        return sum(each.actions for each in self.projects)

    @property
    def labels(self) -> dict[str, str]:
        """By project."""
        return labels_of([self.project or "", *(each.path for each in self.projects)])

    @property
    def most_edited(self) -> list[File]:
        return _top_files({each.path: each.edited for each in self.projects})

    @property
    def most_read(self) -> list[File]:
        return _top_files({each.path: each.read for each in self.projects})

    @property
    def failures(self) -> list[Failure]:
        return sorted((pair for each in self.projects for pair in each.failures), key=lambda pair: pair[0].at)


def week_of(db: sqlite3.Connection, last: date, scope: Scope, prices: Prices) -> list[WeekDay]:
    days = [last - timedelta(ago) for ago in reversed(range(7))]
    costs = costs_by_day(db, scope.within(Period(days[0], last)), prices)
    spans = {day: scope.within(Period(day, day)).span(db) for day in days}
    return [WeekDay(day, activity.actions_in(db, spans[day]), costs.get(str(day), 0.0)) for day in days]


def day_of(db: sqlite3.Connection, day: date, scope: Scope, prices: Prices) -> Day:
    scope = scope.within(period := Period(day, day))
    usage, span = usage_of(db, "project", scope, prices), scope.span(db)
    has_detail = period.start >= fact(db, "detail_from")
    report = Day(day, scope.project, usage.total, has_detail, week_of(db, day, scope, prices))
    projects = _Projects({line.key: ProjectDay(line.key, line) for line in usage.lines})
    others = f"{IN_SPAN} AND {IS_NO_ACTION} AND kind != 'answer' ORDER BY at"
    for event in list(events_where(db, others, *span)):
        own = projects[event.project]
        if event.kind == "wait":
            report.waited_s += min(event.seconds or 0, event.at - period.start)
        elif event.kind == "failure":
            own.failures.append((event, call_of(db, event)))
        elif event.kind == "prompt":
            own.prompts.append(event)
        else:
            report.agents[event.agent] += 1
    failed = {call.key for own in projects.values() for _, call in own.failures if call}
    for event in _ended_later(db, span):
        if event.call:
            failed.add(event.call)
        elif event.seconds:
            report.waited_s += period.end - max(period.start, event.at - event.seconds)
    _count_actions(db, report, projects, span, failed)
    report.projects += projects.values()
    report.projects.sort(key=lambda each: (-each.active_s, -each.cost.tally.usd, each.path))
    return report


def _ended_later(db: sqlite3.Connection, span: Span) -> Iterator[HistoryEvent]:
    """Waits that began before the day's end, and the next day's failures, which may be of its calls."""
    late = "(kind = 'wait' AND at - seconds < ?1 OR kind = 'failure' AND at < ?1 + 86400)"
    return events_where(db, f"{IN_SPAN} AND {IS_NO_ACTION} AND {late}", span[1], MAX_TIME, span[2])


def _count_actions(
    db: sqlite3.Connection, report: Day, projects: _Projects, span: Span, failed: set[int]
) -> None:
    paths: dict[int, str] = dict(db.execute("SELECT number, project FROM sessions"))
    rows = activity.rows_in(db, span)
    sessions = activity.by_session(rows)
    report.sessions, report.slowest = len(sessions), activity.slowest(db, rows, _LISTED)
    for session, seconds in activity.active_seconds(db, span, sessions).items():
        if seconds:
            projects[paths[session]].active_s += seconds
    for session, done in sessions.items():
        own = projects[paths[session]]
        own.edited.update(done.files("edit", failed))
        own.read.update(done.files("read", failed))
        for hour, counts in done.by_hour():
            own.actions += counts.total()
            report.hours[hour].update(counts)


def _top_files(counts: dict[str, Counter[str]]) -> list[File]:
    files = (
        File(project, relative(path, project), count)
        for project, own in counts.items()
        for path, count in sorted(own.items(), key=itemgetter(1), reverse=True)[:_LISTED]
    )
    return sorted(files, key=lambda file: -file.count)[:_LISTED]


def _files(files: list[File]) -> list[Json]:
    return [{"path": each.path, "project": each.project or None, "count": each.count} for each in files]


def _event(event: HistoryEvent, call: HistoryEvent | None) -> Json:
    tool, text = (call.tool, call.subject or None) if call else (event.tool or None, None)
    place: Json = {"time": iso(event.at), "session_id": event.session, "project": event.project or None}
    return place | {"tool": tool, "text": text}


def week_data(week: list[WeekDay]) -> list[Json]:
    return [{"date": str(each.day), "actions": each.actions, "cost_usd": each.cost_usd} for each in week]


def data(report: Day) -> Json:
    failures, hours = report.failures, enumerate(report.hours)
    latest = failures[-_FAILURES_LISTED:]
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
        "cost_usd": report.cost.tally.cost_usd,
        "unattributed_usd": report.cost.unattributed_usd,
        "unpriced_models": sorted(report.cost.tally.unpriced_models),
        "hours": [{"hour": hour, **{kind: counts[kind] for kind in ACTIONS}} for hour, counts in hours],
        "projects": [
            {
                "project": each.path or None,
                "active_s": each.active_s,
                "actions": each.actions,
                "failures": len(each.failures),
                "cost_usd": each.cost.tally.cost_usd,
                "prompts": [event.text for event in each.prompts if event.text],
            }
            for each in report.projects
        ],
        "last_7_days": week_data(report.week),
        "most_edited": _files(report.most_edited),
        "most_read": _files(report.most_read),
        "slowest": [_event(event, event) | {"duration_s": event.seconds} for event in report.slowest],
        "errors": [_event(event, call) | {"error": event.text or None} for event, call in latest],
        "agents": [{"type": name, "count": count} for name, count in report.agents.most_common()],
    }
