"""Who used a plan's limit: each rise of it is shared out by what the sessions spent since the rise before."""

import math
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct

from ...config import paths
from ...config.prices import Prices
from ...cost.request import FIGURES
from ...cost.tally import Tally
from ...sessions.spend.reported import ReportedSpend
from ...state.codec import items, number, table
from ...state.journal import Event
from ...state.limits import SAME_RESET_S, SPANS_S, was_lifted_early
from ..index import packs
from ..index.database import LISTED, SLOT_S, WITH_SESSIONS, listed
from ..index.sessions import sessions_of
from ..ingest.indexer import journals
from .filters import Scope
from .spending import EACH_REQUEST

ELSEWHERE = ""  # In place of a session: claude.ai, another machine, or whatever else shares the plan.
# A rise of more than so many times what its dollars usually bring, and a point for rounding, is not all ours.
_MOST_OF_USUAL = 3
_HIGHEST_RATE = 10  # Points for a dollar that are believed until a rise has shown the rate.
_Cost = tuple[float, str, float]  # A time, a session and dollars.
_Report = tuple[float, float, float, bool]  # A reset, a time, a percentage, and whether a reply brought it.
_Rises = list[tuple[float, float]]  # The time and the points of each.


class Share(Struct):
    points: float = 0.0
    usd: float = 0.0


class Shares(Struct):
    """Of one limit of one profile, over one of its windows or several."""

    profile: str
    name: str
    by_session: dict[str, Share] = {}
    resets_at: float = 0.0  # Of the latest window.
    windows: int = 0


class _Readings(ReportedSpend):
    def __init__(self, session_id: str) -> None:
        super().__init__(session_id)
        self.first_at = float("inf")
        self.costs, self.reports = list[_Cost](), defaultdict[str, list[_Report]](list)

    def _add(self, event: Event) -> None:
        before = self.spend.total_usd
        super()._add(event)
        if (total := self.spend.total_usd) is not None and before is None:
            self.first_at = event.t
        elif total and total > (before or 0):
            self.costs.append((event.t, self.id, total - (before or 0)))
        for name, report in table(event.limits).items():
            percent, resets_at = (*map(number, items(report)), None, None)[:2]
            if percent is not None and resets_at and event.t < resets_at:
                self.reports[name].append((resets_at, event.t, percent, (total or 0) > (before or 0)))


def _unreported(
    db: sqlite3.Connection, first_at: dict[str, float], start: float, prices: Prices
) -> Iterator[_Cost]:
    """The requests before a session's first reading. `claude -p` has no status line, and so no reading."""
    table = f"sums JOIN sources ON sources.number = source {WITH_SESSIONS}"
    asked = f"SELECT session, id, min(slot) * {SLOT_S} FROM {table} WHERE slot >= ? GROUP BY 1"
    begun = db.execute(asked, [start // SLOT_S]).fetchall()
    numbers = listed(number for number, name, at in begun if at < first_at.get(name, float("inf")))
    packs.unpack_sessions(db, numbers)
    columns = f"at, id, model, flags, prompt, {', '.join(FIGURES)}"
    asked = f"SELECT {columns} FROM {EACH_REQUEST} {WITH_SESSIONS} WHERE session IN {LISTED} AND at >= ?"
    for at, name, model, flags, prompt, *figures in db.execute(asked, (numbers, start)):
        if at + 1 <= first_at.get(name, float("inf")):
            yield at, name, sum(Tally().charge(model, flags, figures, prices, prompt))


def _windows(reports: list[_Report], span_s: float) -> Iterator[tuple[float, float, _Rises]]:
    """Each window's start, its end and its rises. An idle session reports an old figure, which is no fall."""
    by_reset, resets_at = defaultdict[float, list[_Report]](list), 0.0
    for report in sorted(reports):
        resets_at = resets_at if report[0] - resets_at <= SAME_RESET_S else report[0]
        by_reset[resets_at].append(report)
    for resets_at, own in by_reset.items():
        began_at, peak, rises = resets_at - span_s, 0.0, _Rises()
        for _, at, percent, fresh in sorted(own, key=lambda each: each[1]):
            if was_lifted_early(peak, percent, fresh):
                yield began_at, at, rises
                began_at, peak, rises = math.nextafter(rises[-1][0], math.inf), 0.0, _Rises()
            if percent > peak or not rises:
                rises.append((at, percent - peak))
                peak = percent
        yield began_at, resets_at, rises


def _usual_rate(rises: list[tuple[float, float]]) -> float:
    """Points for a dollar: the median of the rises, each weighted by its dollars."""
    rates, left = (
        sorted((points / usd, usd) for points, usd in rises if usd),
        sum(usd for _, usd in rises) / 2,
    )
    return next((rate for rate, usd in rates if (left := left - usd) <= 0), _HIGHEST_RATE / _MOST_OF_USUAL)


def _shared_out(rises: list[tuple[float, float]], costs: list[_Cost]) -> Iterator[tuple[float, str, Share]]:
    """`costs` begin with the window. The first reading says nothing of the rate, since others had a part."""
    times, spent = [at for at, _ in rises], [defaultdict[str, float](float) for _ in rises]
    for at, session, usd in costs:
        if (place := bisect_left(times, at)) < len(rises):
            spent[place][session] += usd
    totals = [sum(each.values()) for each in spent]
    rate = _usual_rate([(points, usd) for (_, points), usd in zip(rises, totals, strict=True)][1:])
    for (at, points), by_session, total in zip(rises, spent, totals, strict=True):
        ours = points if total and points <= 1 + _MOST_OF_USUAL * rate * total else rate * total
        yield from ((at, name, Share(ours * usd / total, usd)) for name, usd in by_session.items() if usd)
        if points > ours:
            yield at, ELSEWHERE, Share(points - ours)


def limit_shares(
    db: sqlite3.Connection, scope: Scope, prices: Prices, now: float, names: Collection[str] = tuple(SPANS_S)
) -> list[Shares]:
    """Of the present windows; with a period, of the rises in it."""
    period, sessions = scope.period, {each.id: each for each in sessions_of(db).values()}
    for session in sessions.values():  # Only a hook or a transcript names it.
        session.profile = session.profile or paths.profile()
    is_present = not (period.since or period.until)
    start = (now if is_present else period.start) - max(SPANS_S[name] for name in names)
    read = [
        _Readings(file.session)
        for file, _ in journals()
        if file.written_at >= start and file.session in sessions
    ]
    reports = defaultdict[tuple[str, str], list[_Report]](list)
    for each in read:
        each.catch_up()
        for name in names:
            reports[sessions[each.id].profile, name] += each.reports[name]
    if not any(reports.values()):
        return []
    costs = [cost for each in read for cost in each.costs]
    costs += _unreported(db, {each.id: each.first_at for each in read}, start, prices)
    found: list[Shares] = []
    for (profile, name), own in sorted(reports.items()):
        shares = Shares(profile, name)
        for began, resets_at, rises in _windows(own, SPANS_S[name]):
            if resets_at > (now if is_present else period.start) and began < period.end:
                within = [each for each in costs if each[0] >= began and sessions[each[1]].profile == profile]
                shares.resets_at, shares.windows = resets_at, shares.windows + 1
                for at, session, part in _shared_out(rises, within):
                    is_wanted = (
                        scope.has(sessions[session].project, profile) if session else scope.project is None
                    )
                    if is_wanted and period.start <= at < period.end:
                        share = shares.by_session.setdefault(session, Share())
                        share.points, share.usd = share.points + part.points, share.usd + part.usd
        found += [shares] * bool(shares.by_session)
    return found


def projects_and_titles(db: sqlite3.Connection) -> dict[str, tuple[str, str]]:
    """By session."""
    return {row[0]: row[1:] for row in db.execute("SELECT id, project, title FROM sessions")}
