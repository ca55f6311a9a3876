"""What a journal says of a session's beginning, of its `/clear`s, and of each day's cost and waiting."""

import time
from collections import defaultdict
from contextlib import suppress

from ..state import journal
from ..state.journal import READING, WAITED, Event
from ..state.spend import Spend
from ..text.times import midnight

_STEP_BYTES = 1 << 20
_WANTED = (b'"Reading"', b'"SessionStart"', b'"SessionEnd"', b'"Waited"')


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


class Readings:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.birth: Event | None = None  # Its first start.
        self.clears: list[Event] = []  # The ends that began another session in the same process.
        self.first_day, self.first_usd = "", 0.0
        self.rises = defaultdict[str, float](float)  # By day, after the first reading.
        self.waits_s = defaultdict[str, float](float)  # By day.
        self.spend, self._offset = Spend(), 0

    @property
    def born_of(self) -> str:
        """startup, clear, resume or fork; empty if no hook told."""
        return self.birth.cause if self.birth else ""

    @property
    def leftover_usd(self) -> float:
        """What its totals have of the session that a `/clear` ended."""
        return self.spend.leftover_usd if self.born_of == "clear" else 0.0

    @property
    def began_at_nothing(self) -> bool:
        """Whether its first total is all its own, and of that day."""
        birth = self.birth
        return bool(birth and birth.cause in ("startup", "clear") and day_of(birth.t) == self.first_day)

    def usd_on(self, day: str) -> float:
        """At least."""
        first_usd = self.first_usd - self.leftover_usd
        return self.rises.get(day, 0) + (first_usd if day == self.first_day and self.began_at_nothing else 0)

    def catch_up(self) -> "Readings":
        for events, offset in journal.steps(self.id, self._offset, _STEP_BYTES, _WANTED):
            self._offset = offset
            for event in events:
                with suppress(TypeError, OverflowError, OSError):  # A mistyped field, or no possible time.
                    self._add(event)
        return self

    def _add(self, event: Event) -> None:
        if event.event == READING and event.usd is not None:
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
        elif event.event == "SessionEnd" and event.cause == "clear":
            self.clears.append(event)
        elif event.event == "SessionStart" and event.cause != "compact" and not self.birth:
            self.birth = event
