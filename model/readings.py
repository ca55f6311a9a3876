"""What a journal says of a session's beginning, of its `/clear`s, and of the days on which its total rose."""

import time
from collections import defaultdict
from contextlib import suppress

from ..config import paths
from ..state import files, journal
from ..state.journal import READING, Event
from ..state.spend import Spend

_STEP_BYTES = 1 << 20
_WANTED = (b'"Reading"', b'"SessionStart"', b'"SessionEnd"')


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


class Readings:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.birth: Event | None = None  # Its first start.
        self.clears: list[Event] = []  # The ends that began another session in the same process.
        self.first_day, self.first_usd = "", 0.0
        self.rises = defaultdict[str, float](float)  # By day, after the first reading.
        self.spend, self._offset = Spend(), 0

    @property
    def born_of(self) -> str:
        """startup, clear, resume or fork; empty if no hook told."""
        return self.birth.cause if self.birth else ""

    def catch_up(self) -> "Readings":
        size = (files.stamp(paths.journal(self.id)) or (0, 0))[1]
        with suppress(OSError):
            while self._offset < size:
                events, offset = journal.read(self.id, self._offset, _STEP_BYTES, _WANTED)
                if offset == self._offset:
                    break
                self._offset = offset
                for event in events:
                    with suppress(TypeError, OverflowError):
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
        elif event.event == "SessionEnd" and event.cause == "clear":
            self.clears.append(event)
        elif event.event == "SessionStart" and event.cause != "compact" and not self.birth:
            self.birth = event
