"""What a journal says of a session's beginning, of its `/clear`s, and of each day's cost and waiting."""

import time
from collections import defaultdict
from contextlib import suppress

from ...state import journal
from ...state.journal import BILLED, READING, SESSION_END, SESSION_START, WAITED, Event
from ...state.spend import Spend
from ...text.times import midnight

_STEP_BYTES = 1 << 16
_WANTED = tuple(f'"{name}"'.encode() for name in (READING, SESSION_START, SESSION_END, WAITED, BILLED))


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


class ReportedSpend:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.birth: Event | None = None  # The session's first start.
        self.clears: list[Event] = []  # The ends that began another session in the same process.
        self.first_day, self.first_usd = "", 0.0
        self.rises = defaultdict[str, float](float)  # By day, after the first reading.
        self.waits_s = defaultdict[str, float](float)  # By day.
        self.spend, self._offset = Spend(), 0
        self._linked_pids = set[int]()  # The clients whose links have told their totals.

    @property
    def born_of(self) -> str:
        """startup, clear, resume or fork; empty if no hook told."""
        return self.birth.cause if self.birth else ""

    @property
    def leftover_usd(self) -> float:
        """The part of the totals that was spent by the session before a `/clear`."""
        return self.spend.leftover_usd if self.born_of == "clear" else 0.0

    @property
    def began_at_nothing(self) -> bool:
        """Whether the first total was all spent by this session, on the day of that total."""
        birth = self.birth
        return bool(birth and birth.cause in ("startup", "clear") and day_of(birth.t) == self.first_day)

    def usd_on(self, day: str) -> float:
        """A lower bound on that day's spend."""
        first_usd = self.first_usd - self.leftover_usd
        return self.rises.get(day, 0) + (first_usd if day == self.first_day and self.began_at_nothing else 0)

    def catch_up(self) -> "ReportedSpend":
        for events, offset in journal.steps(self.id, self._offset, _STEP_BYTES, _WANTED):
            self._offset = offset
            for event in events:
                with suppress(TypeError, OverflowError, OSError):  # A mistyped field, or no possible time.
                    self._add(event)
        return self

    def _add(self, event: Event) -> None:
        if event.event in (READING, BILLED) and event.usd is not None:
            if (
                event.pid in self._linked_pids
            ):  # The status line lags behind the link, and that is no restart.
                event.usd = max(event.usd, self.spend.by_pid.get(str(event.pid), 0))
            elif event.event == BILLED:
                self._linked_pids.add(event.pid)
            before = self.spend.total_usd
            self.spend.add(event)
            if before is None:
                self.first_day, self.first_usd = day_of(event.t), event.usd
            else:
                self.rises[day_of(event.t)] += (self.spend.total_usd or 0) - before
        elif event.event == WAITED:
            waited_s = (event.duration_ms or 0) / 1000
            earlier_s = max(0, waited_s - (event.t - midnight(event.t)))
            self.waits_s[day_of(event.t)] += waited_s - earlier_s
            self.waits_s[day_of(midnight(event.t) - 1)] += earlier_s
        elif event.event == SESSION_END and event.cause == "clear":
            self.clears.append(event)
        elif event.event == SESSION_START and event.cause != "compact" and not self.birth:
            self.birth = event
