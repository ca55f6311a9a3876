"""What there is to replay: the sessions of a day, and a clock that leaves out their long pauses."""

import sqlite3
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

from ..config.errors import CockpitError
from .dates import Period
from .queries.events import HistoryEvent, events_where
from .queries.filters import IN_SPAN, Scope

_LONG_S, _SHOWN_S = 30.0, 3.0  # A pause longer than the first is played as the second.
_STAYS_S = 60.0


@dataclass
class Part:
    id: str
    project: str
    profile: str
    transcript: str
    events: list[HistoryEvent]


class Timeline:
    def __init__(
        self, db: sqlite3.Connection, period: Period, session: str | None, project: str | None
    ) -> None:
        asked = f"{IN_SPAN} AND (?4 IS NULL OR id = ?4) ORDER BY at"
        known = {row[0]: row for row in db.execute("SELECT id, project, profile, transcript FROM sessions")}
        self.parts: dict[str, Part] = {}
        moments: set[tuple[float, str]] = set()
        for event in events_where(db, asked, *Scope(period, project).span(db), session):
            if event.kind != "wait":
                part = self.parts.setdefault(event.session, Part(*known[event.session], events=[]))
                part.events.append(event)
                moments |= {(event.at, event.session), (event.at + (event.seconds or 0), event.session)}
        if not moments:
            when = f" on {period.since}" if period.since else ""
            raise CockpitError(f"there is nothing to replay{when}. `cockpit usage` lists the days with work")
        self._moments = sorted(moments)
        self._times = [at for at, _ in self._moments]
        gaps = (other - one for one, other in pairwise(self._times))
        self._played = [0.0, *accumulate(_SHOWN_S if gap > _LONG_S else gap for gap in gaps)]
        self.length_s = self._played[-1] + 1

    def time_at(self, position_s: float) -> float:
        index = max(0, bisect_right(self._played, position_s) - 1)
        return self._times[index] + position_s - self._played[index]

    def position_of(self, at: float) -> float:
        if (index := bisect_right(self._times, at) - 1) < 0:
            return 0.0
        start_s, end_s = (*self._played[index : index + 2], self.length_s)[:2]
        return start_s + min(at - self._times[index], (end_s - start_s) * 0.999)

    def session_at(self, at: float, shown: str) -> str:
        """The session that acted last. The `shown` session stays for as long as it works too."""
        last = max(0, bisect_right(self._times, at) - 1)
        recent = self._moments[bisect_right(self._times, self._times[last] - _STAYS_S) : last + 1]
        return shown if any(name == shown for _, name in recent) else self._moments[last][1]
