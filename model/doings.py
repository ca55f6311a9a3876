"""What a session is doing and asking, in the words of its last hooks. Their order does not matter."""

from collections.abc import Iterable
from contextlib import suppress

from ..state.journal import RELEASED, Event
from ..state.prompts import OUTCOMES

# The notifications that ask for something. One of a permission comes 6 s late, and says less than its hook.
ASKING = ("elicitation_dialog", "elicitation_url_dialog", "agent_needs_input", "worker_permission_prompt")
NEEDS_PERMISSION = " needs permission for "  # Between a teammate's name and its tool.
_ENDS_KEPT = 256
_DELEGATING = ("Agent", "Task", "Workflow")


def _later(one: Event | None, other: Event) -> Event:
    return one if one and one.t > other.t else other


class Doings:
    def __init__(self) -> None:
        self.prompt: Event | None = None  # The person's last.
        self.requests: dict[str, Event] = {}  # For a permission: the last of each agent.
        self.notice: Event | None = None
        self.forwarded: dict[str, Event] = {}  # A teammate in a pane asks through its lead: the last of each.
        self.elicitation: Event | None = None
        self.elicited_at = 0.0  # When one was last answered.
        self._calls: dict[str, Event] = {}
        self._ended: dict[str, None] = {}  # Calls, the latest last.
        self._over_at: dict[str, float] = {}  # By agent: no call from before this still runs.
        self._moved_at: dict[str, float] = {}

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event.t, int | float) and isinstance(event.text, str):  # pyright: ignore[reportUnnecessaryIsInstance]
                with suppress(TypeError):
                    self._add(event)
        for kept in (self._ended, self._over_at, self._moved_at, self.requests, self.forwarded, self._calls):
            while len(kept) > _ENDS_KEPT:
                del kept[next(iter(kept))]

    def _add(self, event: Event) -> None:
        kind, agent, at = event.event, event.agent_id, event.t
        if kind == "PreToolUse":
            if event.call_id not in self._ended and at > self._over_at.get(agent, 0):
                self._calls[event.call_id] = event
        elif kind in ("PostToolUse", "PostToolUseFailure"):
            self._ended[event.call_id] = None
            self._calls.pop(event.call_id, None)
        elif kind in ("PostToolBatch", "SubagentStop", *OUTCOMES):
            self._over_at[agent] = max(self._over_at.pop(agent, 0), at)
            calls = self._calls.items()
            self._calls = {name: call for name, call in calls if call.agent_id != agent or call.t > at}
        elif kind == RELEASED:
            if call := self._calls.get(event.call_id):
                call.t = at  # It begins only now.
        elif kind == "UserPromptSubmit":
            self.prompt = self.prompt if event.returned else _later(self.prompt, event)
        else:
            self._add_question(event)
            return
        self._moved_at[agent] = max(self._moved_at.pop(agent, 0), at)

    def _add_question(self, event: Event) -> None:
        kind = event.event
        if kind == "PermissionRequest":
            self.requests[event.agent_id] = _later(self.requests.pop(event.agent_id, None), event)
        elif kind == "Notification" and event.cause in ASKING:
            self.notice = _later(self.notice, event)
            if event.cause == "worker_permission_prompt":
                name = event.text.partition(NEEDS_PERMISSION)[0]
                self.forwarded[name] = _later(self.forwarded.pop(name, None), event)
        elif kind == "Elicitation":
            self.elicitation = _later(self.elicitation, event)
        elif kind == "ElicitationResult":
            self.elicited_at = max(self.elicited_at, event.t)

    def has_gone_on(self, event: Event) -> bool:
        """Whether the agent that this came from has worked since."""
        return self._moved_at.get(event.agent_id, 0) > event.t

    def action(self, at_work: Iterable[str], since: float) -> Event | None:
        """The call that has run longest. One that only waits for an agent comes last."""
        agents = set(at_work)
        calls = (call for call in self._calls.values() if call.agent_id in agents and call.t > since)
        return min(calls, key=lambda call: (call.tool in _DELEGATING, call.t), default=None)
