"""What a session is doing and asking, by its last hooks. Their order does not matter."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from ...state import journal
from ...state.codec import number
from ...state.journal import Event
from ...state.prompts import JITTER_S, OUTCOMES
from .ended_calls import EndedCalls

CALL_EVENTS = (journal.TOOL_START, journal.TOOL_END, journal.TOOL_FAILURE, journal.RELEASED)
_KEPT, _ENDED_KEPT, _PARALLEL = 256, 96, 10


class HookCall(Struct, gc=False):
    """The start and the end of one tool call. Either can come first, twice or never."""

    start: Event | None = None
    end: Event | None = None
    released_at: float = 0.0  # By the gate. The call began only then.

    @property
    def seconds(self) -> float | None:
        """How long the call ran. If the client gave a duration, that leaves out holds and dialogs."""
        if self.end and (milliseconds := number(self.end.duration_ms, 1e11)) is not None:
            return milliseconds / 1000
        return max(0, self.end.t - self.start.t) if self.start and self.end else None


_OVER = HookCall(end=Event())  # Stands for each call that has had both hooks, which saves their memory.


class CallPairs(dict[str, HookCall]):
    """Pairs the starts and the ends of tool calls, by their ids. The latest is last."""

    def add(self, event: Event) -> HookCall | None:
        """None for an event that is of no tool call, or of one that is over."""
        if event.event not in CALL_EVENTS or self.get(event.call_id) is _OVER:
            return None
        call = self[event.call_id] = self.pop(event.call_id, None) or HookCall()
        if event.event == journal.RELEASED:
            call.released_at = number(event.t) or 0
        elif event.event == journal.TOOL_START:
            call.start = call.start or event
        else:
            call.end = call.end or event
        if call.start:
            call.start.t = max(call.start.t, call.released_at)
            if call.end:
                self[event.call_id] = _OVER
        return call

    def trim(self) -> None:
        """A call that has ended stays only for a hook that is late or comes twice."""
        if len(self) > _ENDED_KEPT * 4 // 3:
            ended = [name for name, call in self.items() if call.end]
            running = [name for name, call in self.items() if not call.end]
            for name in (*ended[:-_ENDED_KEPT], *running[:-_KEPT]):
                del self[name]


def _later(one: Event | None, other: Event) -> Event:
    return one if one and one.t > other.t else other


def _has_same_text(start: Event, request: Event) -> bool:
    """A request's text marks its line breaks, so a long one is cut earlier than that of its call."""
    one, other = ("".join(each.text.replace("↵", "").split()) for each in (start, request))
    return one == other or (other.endswith("…") and one.startswith(other[:-1]))


class OpenCalls:
    recalled_bytes = (128 << 10, 16 << 10)  # How far back a first look at the journal goes: busy, and idle.

    def __init__(self) -> None:
        self.prompt: Event | None = None  # The user's last prompt.
        self.requests: dict[str, Event] = {}  # For a permission: the last of each agent.
        self.notice: Event | None = None
        self.forwarded: dict[str, Event] = {}  # A teammate in a pane asks through its lead: the last of each.
        self.elicitation: Event | None = None
        self.elicited_at = 0.0  # When an elicitation was last answered.
        self.ended: EndedCalls | None = None
        self._pairs = CallPairs()
        self._parallel: list[Event] = []  # The latest requests that one agent has made side by side.
        self._over_at: dict[str, float] = {}  # By agent: no call from before this still runs.
        self._moved_at: dict[str, float] = {}
        self._batch_at = 0.0  # When the conversation's calls last ran to their end.

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event.t, int | float) and isinstance(event.text, str):  # pyright: ignore[reportUnnecessaryIsInstance]
                with suppress(TypeError):
                    self._add(event, self._pairs.add(event))
        self._pairs.trim()
        for kept in (self._over_at, self._moved_at, self.requests, self.forwarded):
            while len(kept) > _KEPT:
                del kept[next(iter(kept))]

    def _add(self, event: Event, call: HookCall | None) -> None:
        kind, agent, at = event.event, event.agent_id, event.t
        if self.ended:
            self.ended.add(event, call)
        if kind == journal.TOOLS_END and not agent:
            self._batch_at = max(self._batch_at, at)
        if kind in (journal.TOOLS_END, journal.AGENT_END, *OUTCOMES):
            self._over_at[agent] = max(self._over_at.pop(agent, 0), at)
        elif kind == journal.PROMPT:
            self.prompt = _later(self.prompt, event) if event.is_users_prompt else self.prompt
        elif kind not in CALL_EVENTS:
            self._add_question(event)
            return
        self._moved_at[agent] = max(self._moved_at.pop(agent, 0), at)

    def _add_question(self, event: Event) -> None:
        kind = event.event
        if kind == journal.PERMISSION:
            before = self.requests.get(event.agent_id)
            if before and abs(event.t - before.t) < JITTER_S and before.text != event.text:
                self._parallel = [*self._parallel[-2 * _PARALLEL :], before, event]
            self.requests[event.agent_id] = _later(self.requests.pop(event.agent_id, None), event)
        elif kind == journal.NOTIFICATION and event.cause in journal.ASKING:
            self.notice = _later(self.notice, event)
            if event.cause == journal.TEAMMATE_ASKS:
                name = event.text.partition(journal.NEEDS_PERMISSION)[0]
                self.forwarded[name] = _later(self.forwarded.pop(name, None), event)
        elif kind == journal.FORM:
            self.elicitation = _later(self.elicitation, event)
        elif kind == journal.FORM_END:
            self.elicited_at = max(self.elicited_at, event.t)

    def has_gone_on(self, event: Event) -> bool:
        """Whether the agent that sent this event has worked since."""
        return self._moved_at.get(event.agent_id, 0) > event.t

    def _open_starts(self) -> Iterator[Event]:
        return (call.start for call in self._pairs.values() if call.start and not call.end)

    def parallel_requests(self) -> list[Event]:
        """Those whose calls are open. `requests` has only the last, and the client shows the first."""
        found = ((each, self.call_of(each)) for each in self._parallel)
        return [each for each, call in found if call and _has_same_text(call, each)]

    def call_of(self, request: Event) -> Event | None:
        """The start of the open call that a permission request is for. The request itself has no call id."""
        over_at = self._over_at.get(request.agent_id, 0)
        starts = (
            start
            for start in self._open_starts()
            if (start.agent_id, start.tool) == (request.agent_id, request.tool)
            and over_at - JITTER_S < start.t < request.t + JITTER_S
            # A refused call has no end of its own. Only the same text tells it from one whose hook was early.
            and (start.t > over_at or _has_same_text(start, request))
        )
        return max(starts, key=lambda start: (_has_same_text(start, request), start.t), default=None)

    def running(self, at_work: Iterable[str], since: float) -> list[Event]:
        """The starts of these agents' open calls."""
        over_at = {agent: max(since, self._over_at.get(agent, 0)) for agent in at_work}
        return [start for start in self._open_starts() if start.t > over_at.get(start.agent_id, start.t)]

    def left_open(self, idle_since: float) -> list[tuple[Event, float]]:
        """The calls in the middle of which the conversation's last turn ended, each with that time."""
        ended_at, turn = max(self._over_at.get("", 0), idle_since), self.prompt and self.prompt.prompt_id
        own = (start for start in self._open_starts() if not start.agent_id and start.prompt_id == turn)
        return [(start, ended_at) for start in own if self._batch_at < start.t < ended_at]
