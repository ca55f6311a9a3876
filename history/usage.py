"""What was spent, by day, week, month, session, project, branch, model, agent type or 5-hour block."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import Struct, field

from ..config.model_names import plain_name
from ..config.prices import Prices
from ..state.codec import Json
from ..text.times import iso
from .blocks import Block, blocks_of
from .dates import Period, month_of
from .index.database import TOTALS, WITH_SESSIONS
from .index.sessions import sessions_of
from .pricing import Amounts, spending, sum_of
from .unattributed import Excess, unattributed

_BY_DATE = ("daily", "weekly", "monthly")
_DAY = "date(at, 'unixepoch', 'localtime')"
_KEYS = {
    **dict.fromkeys(_BY_DATE, _DAY),
    "session": "id",
    "project": "project",
    "branch": "branch",
    "model": "model",
    "agent": "agent",
}
# What is unattributed has no branch, model, agent or block.
_EXCESS_KEYS: dict[str, Callable[[Excess], str]] = {
    **dict.fromkeys(_BY_DATE, lambda each: str(date.fromtimestamp(each.at))),
    "session": lambda each: each.session.id,
    "project": lambda each: each.session.project,
}
GROUPINGS = (*_KEYS, "blocks")
IN_TIME = (*_BY_DATE, "blocks")


class Line(Struct):
    key: str
    amounts: Amounts = field(default_factory=Amounts)
    unattributed_usd: float | None = None  # None where it cannot be told apart.
    more: Json = field(default_factory=Json)


class Usage(Struct):
    grouping: str
    period: Period
    project: str | None
    lines: list[Line]
    total: Line


def _namer(grouping: str, billing_day: int) -> Callable[[str], str]:
    def week_of(text: str) -> str:
        return str((day := date.fromisoformat(text)) - timedelta(day.weekday()))

    def model_of(text: str) -> str:
        """One row for all of a model's spellings."""
        return f"claude-{plain_name(text)}" if "claude-" in text.lower() else text

    def month(text: str) -> str:
        return month_of(date.fromisoformat(text), billing_day)

    return {"weekly": week_of, "monthly": month, "model": model_of}.get(grouping, str)


def _recorded(
    db: sqlite3.Connection,
    grouping: str,
    period: Period,
    project: str | None,
    prices: Prices,
    name: Callable[[str], str] = str,
) -> dict[str, Line]:
    asked = (
        f"SELECT {_KEYS[grouping]}, model, flags, prompt, {TOTALS} "
        f"FROM {spending(db, prices, period.start, period.end)} {WITH_SESSIONS} "
        "WHERE at >= ?1 AND at < ?2 AND (?3 IS NULL OR project = ?3) GROUP BY 1, 2, 3, 4"
    )
    lines: dict[str, Line] = {}
    for key, model, flags, prompt, *figures in db.execute(asked, (period.start, period.end, project)):
        line = lines.get(key := name(key)) or lines.setdefault(key, Line(key))
        line.amounts.add(model, flags, prompt, figures, prices)
    return lines


def costs_by_day(
    db: sqlite3.Connection, period: Period, project: str | None, prices: Prices
) -> dict[str, float | None]:
    """Of the recorded requests alone."""
    return {
        day: line.amounts.cost_usd for day, line in _recorded(db, "daily", period, project, prices).items()
    }


def _line_of(block: Block) -> Line:
    start, end = iso(block.start), iso(block.end)
    more: Json = {"start": start, "end": end, "estimated": block.is_estimated, "profile": block.profile}
    return Line(start or "", block.amounts, more=more)


def _describe_sessions(db: sqlite3.Connection, lines: dict[str, Line]) -> None:
    titles = dict(db.execute("SELECT id, title FROM sessions"))
    for session in sessions_of(db).values():
        if line := lines.get(session.id):
            line.more = {
                "project": session.project or None,
                "title": titles[session.id] or None,
                "last_activity_at": iso(session.last_at),
            }


def usage_of(
    db: sqlite3.Connection,
    grouping: str,
    period: Period,
    project: str | None,
    prices: Prices,
    billing_day: int = 1,
) -> Usage:
    start, end, name = period.start, period.end, _namer(grouping, billing_day)
    excesses = [
        each
        for each in unattributed(db, prices)
        if start <= each.at < end and project in (None, each.session.project)
    ]
    if grouping == "blocks":
        lines = list(map(_line_of, blocks_of(db, period, project, prices)))
    else:
        by_key = _recorded(db, grouping, period, project, prices, name)
        if row_of := _EXCESS_KEYS.get(grouping):
            beyond = defaultdict[str, float](float)
            for each in excesses:
                beyond[name(row_of(each))] += each.usd
            for key in {*by_key, *beyond}:
                by_key.setdefault(key, Line(key)).unattributed_usd = beyond[key]
        if grouping == "session":
            _describe_sessions(db, by_key)
        lines = list(by_key.values())
    lines.sort(key=lambda line: (0 if grouping in IN_TIME else -line.amounts.usd, line.key))
    total = Line("total", sum_of(line.amounts for line in lines), sum((each.usd for each in excesses), 0.0))
    return Usage(grouping, period, project, lines, total)


def figures_of(line: Line) -> Json:
    amounts = line.amounts
    return {
        "cost_usd": amounts.cost_usd,
        "input_tokens": amounts.input,
        "output_tokens": amounts.output,
        "cache_read_tokens": amounts.cache_read,
        "cache_write_tokens": amounts.cache_write,
        "requests": amounts.requests,
        "unpriced_requests": amounts.unpriced_requests,
        "cache_saved_usd": amounts.saved_usd,
        "cache_missed_usd": amounts.missed_usd,
        "unattributed_usd": line.unattributed_usd,
    }


def data(usage: Usage) -> Json:
    since, until = usage.period.since, usage.period.until
    return {
        "grouping": usage.grouping,
        "since": since and since.isoformat(),
        "until": until and until.isoformat(),
        "project": usage.project,
        "rows": [{"key": line.key, **figures_of(line), **line.more} for line in usage.lines],
        "totals": figures_of(usage.total),
        "unattributed_usd": usage.total.unattributed_usd,
        "unpriced_models": sorted(usage.total.amounts.unpriced_models),
    }
