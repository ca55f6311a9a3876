"""How long a session's tool calls really ran. A transcript's times include holds and waits for permission."""

from ...state import journal
from ..live.open_calls import CallPairs
from .records import ToolCall

_STEP_BYTES = 1 << 20
_WANTED = (b'"duration_ms"', f'"{journal.RELEASED}"'.encode())


class CallTimes:
    """Reads the journal only once a time is asked for."""

    def __init__(self, session_id: str) -> None:
        self._id, self._offset = session_id, 0
        self._times: dict[str, tuple[float | None, float]] = {}  # By tool call: duration and release time.

    def _catch_up(self) -> None:
        for events, offset in journal.steps(self._id, self._offset, _STEP_BYTES, _WANTED):
            self._offset, pairs = offset, CallPairs()
            for event in events:
                event.call_id = str(event.call_id)
                pairs.add(event)
            for name, call in pairs.items():
                self._times[name] = (call.seconds, call.released_at or self._times.get(name, (None, 0))[1])

    def elapsed_s(self, call: ToolCall, now: float) -> float | None:
        if self._times.get(call.id, (None,))[0] is None:
            self._catch_up()
        ran_s, released_at = self._times.get(call.id, (None, 0))
        if ran_s is not None and not call.task_id:  # A call in the background returned at once.
            return ran_s
        end = now if call.status == "running" else call.ended_at
        return None if end is None else max(0, end - max(call.at, released_at))
