"""Collects a session's calls that may have written files, for the keeper, which takes them in each round."""

from typing import TYPE_CHECKING

from ...clients.catalog import kind_of_tool
from ...state import journal
from ...state.journal import Event

if TYPE_CHECKING:
    from .open_calls import HookCall

WRITING_KINDS = ("edit", "command", "other")  # A tool that we do not know may write too.
_AT_ONCE = 32
_HOOKS_S = (0.02, 30)  # A pause after an edit that is this long is taken for the user's hooks.


class EndedCalls:
    def __init__(self) -> None:
        self.calls: list[HookCall] = []
        self.pauses: list[tuple[Event, float, float]] = []  # An edit's start, and the time after its end.
        self._edits: dict[str, list[tuple[Event, float, float]]] = {}  # By agent, until its batch ends.

    def add(self, event: Event, call: "HookCall | None") -> None:
        """The client goes on to the next call, or ends the batch, once the hooks of an edit are over."""
        kind, agent = event.event, event.agent_id
        if call and call.start and call.end:
            if (tool := kind_of_tool(event.tool)) in WRITING_KINDS:
                self.calls = [*self.calls[-_AT_ONCE:], call]
            if tool == "edit":
                self._edits[agent] = [*self._edits.get(agent, [])[-_AT_ONCE:], (call.start, call.end.t, 0.0)]
        elif agent in self._edits and kind in (journal.TOOL_START, journal.TOOLS_END):
            edits = self._edits[agent] = [
                (edit, at, until or event.t) for edit, at, until in self._edits[agent]
            ]
            if kind == journal.TOOLS_END:
                paused = (each for each in edits if _HOOKS_S[0] < each[2] - each[1] < _HOOKS_S[1])
                self.pauses = [*self.pauses[-_AT_ONCE:], *paused]
                del self._edits[agent]
        elif kind in (journal.PROMPT, journal.TURN_END, journal.AGENT_END):
            self._edits.pop(agent, None)
