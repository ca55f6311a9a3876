"""What was spent, by time, session, project, branch, commit, model, agent type, client or 5-hour block."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from msgspec import Struct, field

from ...clients.catalog import client_at
from ...config.model_names import plain_name
from ...config.prices import Prices
from ...cost.tally import Tally, total
from ...state.codec import Json
from ...text.times import iso
from ..dates import month_of
from ..index.database import TOTALS, WITH_SESSIONS
from ..index.sessions import sessions_of
from .filters import LOCAL_DAY, Scope
from .spending import IN_SCOPE, spending
from .unattributed import Excess, unattributed

_BY_DATE = ("daily", "weekly", "monthly")
_OWN_COLUMNS = {column: column for column in ("project", "branch", "model", "agent")}
_KEYS = {**dict.fromkeys(_BY_DATE, LOCAL_DAY), "session": "id", **_OWN_COLUMNS, "client": "profile"}
# What is unattributed has no branch, model, agent or block.
_EXCESS_KEYS: dict[str, Callable[[Excess], str]] = {
    **dict.fromkeys(_BY_DATE, lambda each: str(date.fromtimestamp(each.at))),
    "session": lambda each: each.session.id,
    "project": lambda each: each.session.project,
    "client": lambda each: each.session.profile,
}
GROUPINGS = (*_KEYS, "commit", "blocks")
IN_TIME = (*_BY_DATE, "blocks")


class Line(Struct):
    key: str  # Empty for no branch, no project or no commit.
    tally: Tally = field(default_factory=Tally)
    unattributed_usd: float | None = None  # None where it cannot be told apart.
    more: Json = {}


class Usage(Struct):
    grouping: str
    scope: Scope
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

    def client_of(profile: str) -> str:
        return client_at(profile).name

    return {"weekly": week_of, "monthly": month, "model": model_of, "client": client_of}.get(grouping, str)


def _recorded(
    db: sqlite3.Connection, grouping: str, scope: Scope, prices: Prices, name: Callable[[str], str] = str
) -> dict[str, Line]:
    table = spending(db, prices, scope.period.start, scope.period.end)
    asked = (
        f"SELECT {_KEYS[grouping]}, model, flags, prompt, {TOTALS} "
        f"FROM {table} {WITH_SESSIONS} WHERE {IN_SCOPE} GROUP BY 1, 2, 3, 4"
    )
    lines: dict[str, Line] = {}
    for key, model, flags, prompt, *figures in db.execute(asked, (*scope.span(db), scope.branch)):
        line = lines.get(key := name(key)) or lines.setdefault(key, Line(key))
        line.tally.charge(model, flags, figures, prices, prompt)
    return lines


def costs_by_day(db: sqlite3.Connection, scope: Scope, prices: Prices) -> dict[str, float | None]:
    """Each day's cost of the recorded requests, without what is unattributed."""
    return {day: line.tally.cost_usd for day, line in _recorded(db, "daily", scope, prices).items()}


def _by_block(db: sqlite3.Connection, scope: Scope, prices: Prices) -> Iterator[Line]:
    from .blocks import blocks_of

    for block in blocks_of(db, scope, prices):
        start, end = iso(block.start), iso(block.end)
        more: Json = {"start": start, "end": end, "estimated": block.is_estimated, "profile": block.profile}
        yield Line(start or "", block.tally, more=more)


def _describe_sessions(db: sqlite3.Connection, lines: dict[str, Line]) -> None:
    """A session's branch is that of its latest request."""
    from ...sessions.notes import note_of

    titles = dict(db.execute("SELECT id, title FROM sessions"))
    asked = "SELECT session, branch FROM sums JOIN sources ON number = source WHERE branch != ''"
    branches: dict[int, str] = dict(db.execute(f"{asked} ORDER BY slot, source"))
    for number, session in sessions_of(db).items():
        if line := lines.get(session.id):
            line.more = {
                "project": session.project or None,
                "title": titles[session.id] or None,
                "last_activity_at": iso(session.last_at),
                "name": note_of(session.id).nickname or titles[session.id] or None,
                "branch": branches.get(number),
                "client": client_at(session.profile).name,
            }


def _by_commit(db: sqlite3.Connection, scope: Scope, prices: Prices) -> list[Line]:
    from .commits import spent_by_commit  # It runs git.

    found, rest = spent_by_commit(db, scope, prices)
    others = (
        line.tally for name, line in _recorded(db, "session", scope, prices).items() if name not in rest
    )
    lines = [Line(commit.hash, commit.tally, more=commit.data()) for commit in found]
    none = Line(
        "", total([*rest.values(), *others]), more=Json(subject=None, branch=None, session_id=None, time=None)
    )
    return lines + [none] * bool(none.tally.tokens)


def usage_of(
    db: sqlite3.Connection, grouping: str, scope: Scope, prices: Prices, billing_day: int = 1
) -> Usage:
    start, end, name = scope.period.start, scope.period.end, _namer(grouping, billing_day)
    in_period = (each for each in unattributed(db, prices) if start <= each.at < end and scope.branch is None)
    excesses = [each for each in in_period if scope.has(each.session.project, each.session.profile)]
    if grouping == "blocks":
        lines = list(_by_block(db, scope, prices))
    elif grouping == "commit":
        lines = _by_commit(db, scope, prices)
    else:
        by_key = _recorded(db, grouping, scope, prices, name)
        if row_of := _EXCESS_KEYS.get(grouping):
            beyond = defaultdict[str, float](float)
            for each in excesses:
                beyond[name(row_of(each))] += each.usd
            for key in {*by_key, *beyond}:
                by_key.setdefault(key, Line(key)).unattributed_usd = beyond[key]
        if grouping == "session":
            _describe_sessions(db, by_key)
        lines = list(by_key.values())
    if grouping != "commit":  # Those are in the order of time already.
        lines.sort(key=lambda line: (0 if grouping in IN_TIME else -line.tally.usd, line.key))
    whole = Line("total", total(line.tally for line in lines), sum((each.usd for each in excesses), 0.0))
    return Usage(grouping, scope, lines, whole)


def figures_of(line: Line) -> Json:
    tally = line.tally
    return {
        "cost_usd": tally.cost_usd,
        "input_tokens": tally.input,
        "output_tokens": tally.output,
        "cache_read_tokens": tally.cache_read,
        "cache_write_tokens": tally.cache_write,
        "requests": tally.requests,
        "unpriced_requests": tally.unpriced,
        "cache_saved_usd": tally.saved_usd,
        "cache_missed_usd": tally.missed_usd,
        "unattributed_usd": line.unattributed_usd,
    }


def key_of(line: Line, grouping: str) -> str | None:
    return line.key or None if grouping == "commit" else line.key


def scope_data(scope: Scope) -> Json:
    since, until = scope.period.since, scope.period.until
    dates: Json = {"since": since and since.isoformat(), "until": until and until.isoformat()}
    return dates | {"project": scope.project, "branch": scope.branch, "client": scope.client}


def data(usage: Usage) -> Json:
    return {
        "grouping": usage.grouping,
        **scope_data(usage.scope),
        "rows": [
            {"key": key_of(line, usage.grouping), **figures_of(line), **line.more} for line in usage.lines
        ],
        "totals": figures_of(usage.total),
        "unattributed_usd": usage.total.unattributed_usd,
        "unpriced_models": sorted(usage.total.tally.unpriced_models),
    }
