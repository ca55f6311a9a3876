"""How long a session's tool calls really ran. A transcript's times include holds and waits for permission."""

from ..state import journal
from ..state.codec import number
from .records import Call

_STEP_BYTES = 1 << 20
_WANTED = (b'"duration_ms"', f'"{journal.RELEASED}"'.encode())


class CallTimes:
    """It reads the journal only once a time is asked for."""

    def __init__(self, session_id: str) -> None:
        self._id, self._offset = session_id, 0
        self._ran_s: dict[str, float] = {}
        self._released_at: dict[str, float] = {}

    def _catch_up(self) -> None:
        for events, offset in journal.steps(self._id, self._offset, _STEP_BYTES, _WANTED):
            self._offset = offset
            for event in events:
                if event.event == journal.RELEASED:
                    self._released_at[str(event.call_id)] = number(event.t) or 0
                elif (milliseconds := number(event.duration_ms)) is not None:
                    self._ran_s[str(event.call_id)] = milliseconds / 1000

    def elapsed_s(self, call: Call, now: float) -> float | None:
        if call.id not in self._ran_s:
            self._catch_up()
        if call.id in self._ran_s and not call.task_id:  # One in the background returned at once.
            return self._ran_s[call.id]
        end = now if call.status == "running" else call.ended_at
        return None if end is None else max(0, end - max(call.at, self._released_at.get(call.id, 0)))
