"""What was spent, by day, week, month, session, project, branch, model, agent type or 5-hour block."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta

from msgspec import Struct, field

from ..config.prices import Prices, plain_name
from ..state.codec import Json
from ..text.times import iso
from . import packs
from .database import SLOT_S
from .dates import Period, month_of
from .pricing import Amounts
from .records import FIGURES, Session, key_of
from .store import listed, sessions_of

BLOCK_S = 5 * 3600
_DAY = f"date(slot * {SLOT_S}, 'unixepoch', 'localtime')"
_KEYS = {
    **dict.fromkeys(("daily", "weekly", "monthly"), _DAY),
    "session": "id",
    "project": "project",
    "branch": "branch",
    "model": "model",
    "agent": "agent",
}
GROUPINGS = (*_KEYS, "blocks")
IN_TIME = ("daily", "weekly", "monthly", "blocks")
_TOTALS = ", ".join(f"sum({name})" for name in FIGURES)
_JOINED = "JOIN sources ON sources.number = source JOIN sessions ON sessions.number = session"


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


def _inherited_usd(session: Session, by_id: dict[str, Session], first_at: float) -> float:
    if session.began_usd is not None:
        return session.began_usd
    parent = by_id.get(session.parent)
    return max((usd for at, usd in parent.saved if at <= first_at), default=0.0) if parent else 0.0


def _unattributed(db: sqlite3.Connection, prices: Prices) -> Iterator[tuple[Session, float, float]]:
    """What the client charged beyond the recorded requests, and when the last of those was.

    The sessions of one process go together: an agent can be recorded before a `/clear`, and charged after it.
    """
    sessions = sessions_of(db)
    if all(session.charged_usd is None for session in sessions.values()):
        return
    by_id = {session.id: session for session in sessions.values()}
    recorded, last_at = defaultdict[int, Amounts](Amounts), defaultdict[int, float](float)
    asked = (
        f"SELECT session, model, flags, max(slot), {_TOTALS} FROM sums "
        "JOIN sources ON number = source GROUP BY source"
    )
    for number, model, flags, slot, *figures in db.execute(asked):
        recorded[number].add(model, flags, figures, prices)
        last_at[number] = max(last_at[number], slot * SLOT_S)
    forks = [
        number
        for number, each in sessions.items()
        if each.parent and each.began_usd is None and each.charged_usd
    ]
    first_at = _first_requests(db, forks)
    forgotten = {scope for (scope,) in db.execute("SELECT scope FROM forgotten_scopes")}
    chains = defaultdict[str, list[tuple[Session, float, float]]](list)
    for number, session in sessions.items():
        # What it inherited from a session that is forgotten cannot be told from its own.
        is_mixed = (
            forgotten
            and session.began_usd is None
            and key_of("session", session.parent or session.origin) in forgotten
        )
        if session.charged_usd is not None and not is_mixed:
            own_usd = session.charged_usd - _inherited_usd(
                session, by_id, first_at.get(number, session.last_at)
            )
            chain = session.id if session.parent else session.origin or session.id
            chains[chain].append(
                (session, last_at[number] or session.last_at, own_usd - recorded[number].usd)
            )
    for chain in chains.values():
        beyond, short = (sum(max(0, sign * usd) for *_, usd in chain) for sign in (1, -1))
        if beyond - short > 1e-9:
            yield from ((session, at, usd * (1 - short / beyond)) for session, at, usd in chain if usd > 0)


def _first_requests(db: sqlite3.Connection, sessions: list[int]) -> dict[int, float]:
    if not sessions:
        return {}
    packs.unpack_sessions(db, listed(sessions))
    # The ends of their seconds.
    asked = (
        "SELECT session, min(at) + 1 FROM requests JOIN sources ON number = source "
        f"WHERE session IN ({', '.join(map(str, sessions))}) GROUP BY session"
    )
    return dict(db.execute(asked))


def _namer(grouping: str, billing_day: int) -> Callable[[str], str]:
    def week_of(text: str) -> str:
        return str((day := date.fromisoformat(text)) - timedelta(day.weekday()))

    def model_of(text: str) -> str:
        """One row for all of a model's spellings."""
        return f"claude-{plain_name(text)}" if "claude-" in text.lower() else text

    def month(text: str) -> str:
        return month_of(date.fromisoformat(text), billing_day)

    return {"weekly": week_of, "monthly": month, "model": model_of}.get(grouping, str)


def _blocks(
    db: sqlite3.Connection, period: Period, project: str | None, prices: Prices, total: Amounts
) -> list[Line]:
    """A block begins with any project's request, so all are gone through."""
    packs.unpack_all(db)
    resets, lines = defaultdict[str, list[float]](list), list[Line]()
    for profile, at in db.execute("SELECT * FROM resets ORDER BY at"):
        resets[profile].append(at)
    present: dict[str, tuple[float, Line]] = {}
    start, end = period.start, period.end
    asked = (
        f"SELECT at, profile, project, model, flags, {', '.join(FIGURES)} FROM requests {_JOINED} "
        "WHERE at < ? ORDER BY at"
    )
    for at, profile, own, model, flags, *figures in db.execute(asked, [end]):
        if profile not in present or at >= present[profile][0]:
            coming = resets[profile][bisect_right(resets[profile], at) :][:1]
            is_known = bool(coming) and coming[0] - BLOCK_S <= at
            began = coming[0] - BLOCK_S if is_known else max(at // 3600 * 3600, present.get(profile, [0])[0])
            ends = coming[0] if is_known else min([began + BLOCK_S, *(each - BLOCK_S for each in coming)])
            more: Json = {
                "start": iso(began),
                "end": iso(ends),
                "estimated": not is_known,
                "profile": profile,
            }
            present[profile] = (ends, Line(iso(began) or "", more=more))
            lines.append(present[profile][1])
        if at >= start and project in (None, own):
            present[profile][1].amounts.add(model, flags, figures, prices)
            total.add(model, flags, figures, prices)
    return [line for line in lines if line.amounts.tokens]


def usage_of(
    db: sqlite3.Connection,
    grouping: str,
    period: Period,
    project: str | None,
    prices: Prices,
    billing_day: int = 1,
    beyond: bool = True,
) -> Usage:
    """With `beyond`, also what the client charged beyond the requests."""
    total, name = Line("total", unattributed_usd=0.0), _namer(grouping, billing_day)
    lines: dict[str, Line] = {}
    if grouping == "blocks":
        lines = {
            str(index): line for index, line in enumerate(_blocks(db, period, project, prices, total.amounts))
        }
    else:
        asked = (
            f"SELECT {_KEYS[grouping]}, model, flags, {_TOTALS} FROM sums {_JOINED} "
            "WHERE slot >= ?1 AND slot < ?2 AND (?3 IS NULL OR project = ?3) GROUP BY 1, 2, 3"
        )
        for key, model, flags, *figures in db.execute(
            asked, (period.start // SLOT_S, period.end // SLOT_S, project)
        ):
            line = lines.get(key := name(key)) or lines.setdefault(key, Line(key))
            line.amounts.add(model, flags, figures, prices)
            total.amounts.add(model, flags, figures, prices)
    is_told_apart = grouping in ("daily", "weekly", "monthly", "session", "project")
    for line in lines.values() if is_told_apart else ():
        line.unattributed_usd = 0.0
    start, end = period.start, period.end
    for session, at, usd in _unattributed(db, prices) if beyond else ():
        if start <= at < end and project in (None, session.project):
            key = {"session": session.id, "project": session.project}.get(grouping, "")
            key = name(str(date.fromtimestamp(at))) if grouping in IN_TIME else key
            for line in (total, *([lines.setdefault(key, Line(key))] if is_told_apart else [])):
                line.unattributed_usd = (line.unattributed_usd or 0) + usd
    if grouping == "session":
        titles = dict(db.execute("SELECT id, title FROM sessions"))
        for each in (each for each in sessions_of(db).values() if each.id in lines):
            lines[each.id].more = {
                "project": each.project or None,
                "title": titles[each.id] or None,
                "last_activity_at": iso(each.last_at),
            }
    ordered = sorted(
        lines.values(), key=lambda line: (0 if grouping in IN_TIME else -line.amounts.usd, line.key)
    )
    return Usage(grouping, period, project, ordered, total)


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
