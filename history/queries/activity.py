"""What a day's events add up to. There can be tens of thousands, so they are counted a column at a time."""

import sqlite3
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import islice
from operator import add, itemgetter, sub

from ...clients.catalog import kind_of_tool
from ..index.database import IS_LONG, IS_NO_ACTION, SLOT_S, is_tool_of
from ..index.records import ACTIONS
from .events import HistoryEvent, events_where
from .filters import IN_SPAN, Span

GAP_S = 300
_LONGEST_CALL_S = 4 * 3600  # A longer call waited at a dialog, which a transcript's time includes.
_WAITS_FOR_OTHERS = ("agent", "question", "plan")

# An event's session, time, seconds, kind, the file that it read or edited, and its key.
Row = tuple[int, float, float, str, str, int]


def actions_in(db: sqlite3.Connection, span: Span) -> int:
    """Quicker than asking each event for its kind."""
    count = f"SELECT count(*) FROM events WHERE {IN_SPAN}"
    return db.execute(f"SELECT ({count}) - ({count} AND {IS_NO_ACTION})", span).fetchone()[0]


def rows_in(db: sqlite3.Connection, span: Span) -> list[Row]:
    asked = (
        "SELECT session, at, coalesce(seconds, 0), kind, "
        f"iif(kind = 'edit' OR {is_tool_of('read')}, text, ''), key "
        f"FROM events WHERE {IN_SPAN} AND kind != 'wait' ORDER BY at"
    )
    return db.execute(asked, span).fetchall()


def slowest(db: sqlite3.Connection, rows: list[Row], most: int) -> list[HistoryEvent]:
    longest = (row[5] for row in sorted(rows, key=itemgetter(2), reverse=True) if row[2] > 0)
    events = (event for key in longest for event in events_where(db, "key = ?", key))
    working = (event for event in events if kind_of_tool(event.tool) not in _WAITS_FOR_OTHERS)
    return list(islice(working, most))


class Activity:
    """One session's events, as columns."""

    def __init__(self, rows: list[Row]) -> None:
        _, self._times, self._seconds, self._kinds, self._files, self._keys = zip(*rows, strict=True)

    @property
    def moments(self) -> list[float]:
        """When each event began and ended."""
        return [*self._times, *map(add, self._times, self._seconds)]

    def by_hour(self) -> Iterator[tuple[int, Counter[str]]]:
        """The actions of each kind. An hour can come more than once."""
        times, first = self._times, 0
        while first < len(times):
            after = bisect_left(times, (times[first] // SLOT_S + 1) * SLOT_S, first)
            counts = Counter(self._kinds[first:after])
            actions = Counter({kind: counts[kind] for kind in ACTIONS if kind in counts})
            yield time.localtime(times[first]).tm_hour, actions
            first = after

    def files(self, kind: str, failed: Collection[int]) -> list[str]:
        """The path of each tool call of this kind that did not fail."""
        calls = zip(self._kinds, self._files, self._keys, strict=True)
        return [file for own, file, key in calls if own == kind and file and key not in failed]


def by_session(rows: list[Row]) -> dict[int, Activity]:
    sessions = defaultdict[int, list[Row]](list)
    for row in rows:
        sessions[row[0]].append(row)
    return {session: Activity(own) for session, own in sessions.items()}


def _active_s(moments: list[float], calls: list[tuple[float, float]], start: float, end: float) -> float:
    """Adds up the gaps that are short or within one of the calls, as far as they are in the span."""
    moments.sort()
    first, after = bisect_left(moments, start), bisect_left(moments, end)
    gaps = list(map(sub, moments[first + 1 : after], moments[first:after]))
    others = {first - 1, after - 1}
    if calls:
        others.update(first + at for at, gap in enumerate(gaps) if gap > GAP_S)
    pairs = (moments[at : at + 2] for at in others if 0 <= at < len(moments) - 1)
    return sum([gap for gap in gaps if gap <= GAP_S]) + sum(
        min(later, end) - max(earlier, start)
        for earlier, later in pairs
        if later - earlier <= GAP_S or any(began <= earlier and later <= ended for began, ended in calls)
    )


def active_seconds(db: sqlite3.Connection, span: Span, sessions: dict[int, Activity]) -> dict[int, float]:
    """By session. Events just outside the span count too, since a gap or a call can cross its ends."""
    start, end, chosen = span
    moments = defaultdict[int, list[float]](list, {number: each.moments for number, each in sessions.items()})
    calls = defaultdict[int, list[tuple[float, float]]](list)
    asked = f"SELECT session, at, coalesce(seconds, 0) FROM events WHERE {IN_SPAN} AND kind != 'wait'"
    for edge in ((start - 2 * GAP_S, start), (end, end + GAP_S + 1)):
        for session, at, seconds in db.execute(asked, (*edge, chosen)):
            moments[session] += (at, at + seconds)
    runs = f"{IS_LONG} AND kind IN ('command', 'other') AND NOT {is_tool_of(*_WAITS_FOR_OTHERS)}"
    for session, at, seconds in db.execute(f"{asked} AND {runs}", (start - _LONGEST_CALL_S, end, chosen)):
        if seconds <= _LONGEST_CALL_S:
            moments[session] += (at, at + seconds)
            calls[session].append((at, at + seconds))
    return {session: _active_s(own, calls[session], start, end) for session, own in moments.items()}
