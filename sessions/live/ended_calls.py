"""Collects a session's calls that may have written files, for the keeper, which takes them in each round."""

from collections import deque
from typing import TYPE_CHECKING

from ...clients.catalog import kind_of_tool
from ...state import journal
from ...state.journal import Event

if TYPE_CHECKING:
    from .open_calls import HookCall

WRITING_KINDS = ("edit", "command", "other")  # A tool that we do not know may write too.
_AT_ONCE = 32
_LONGEST_PAUSE_S = 30
Pause = tuple[Event, float, float]  # An edit's start, its end, and when the client went on; 0 until then.


class EndedCalls:
    def __init__(self) -> None:
        self.calls: list[HookCall] = []
        self.pauses: list[Pause] = []
        self._edits: dict[str, list[Pause]] = {}  # By agent, until its batch ends.
        self._last_calls = deque[str](maxlen=_AT_ONCE)  # Of the batches that have ended.

    def in_open_batches(self) -> list[Pause]:
        return [each for edits in self._edits.values() for each in edits]

    def add(self, event: Event, call: "HookCall | None") -> None:
        """The client goes on to the next call, or ends the batch, once the hooks of an edit are over."""
        kind, agent = event.event, event.agent_id
        if call and call.start and call.end:
            if (tool := kind_of_tool(event.tool)) in WRITING_KINDS:
                self.calls = [*self.calls[-_AT_ONCE:], call]
            if tool == "edit":
                self._edits[agent] = [*self._edits.get(agent, [])[-_AT_ONCE:], (call.start, call.end.t, 0.0)]
                if event.call_id and event.call_id in self._last_calls:
                    self._end_batch(agent, call.end.t)  # The batch's hook has overtaken this one.
        elif kind == journal.TOOLS_END:
            self._last_calls.append(event.last_call_id)
            self._end_batch(agent, event.t)
        elif kind == journal.TOOL_START and agent in self._edits:
            self._edits[agent] = [(edit, at, until or event.t) for edit, at, until in self._edits[agent]]
        elif kind in (journal.PROMPT, journal.TURN_END, journal.AGENT_END):
            self._edits.pop(agent, None)

    def _end_batch(self, agent: str, now: float) -> None:
        for edit, at, until in self._edits.pop(agent, ()):
            if (until := max(at, until or now)) - at < _LONGEST_PAUSE_S:
                self.pauses = [*self.pauses[-_AT_ONCE:], (edit, at, until)]
