"""Finds loops: an agent's call that fails the same way again and again, with no edit in between.

Hooks arrive out of order, twice or never. So the latest steps are kept, and the streaks are worked out
from them in the order of their stamps. Older steps are folded for good, which bounds the memory.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ...clients.catalog import kind_of_tool
from ...state import journal
from ...state.hook_state import HookState
from ...state.journal import FAILURES, Event
from ...state.prompts import JITTER_S, OUTCOMES
from ...text.cells import clip
from ...text.clean import summary
from .command_effects import MAY_WRITE, READS, WRITES, effect_of, polls, waits

LOOP_FAILURES = 5  # So many make a streak a loop.
POLLING_S, POLLING_TRIES = 600, 20  # Polling is a loop only once it is past both.
_STEPS_KEPT, _STREAKS_KEPT, _TIMES_KEPT, _TRIED_KEPT = 128, 128, 1000, 16
_FEW_STEPS, _LATEST_HOOK_S = 8, 30  # Past so many steps, those that no hook can still precede are folded.
_RECALLED_BYTES, _READ_BYTES = 4 << 20, 128 << 10
# If a call has several of these events, the one that is later in this list tells how it ended.
_OF_CALLS = (journal.TOOL_START, journal.REJECTED, journal.TOOL_FAILURE, journal.TOOL_END)
_READING = re.compile(r"(?i)(read|get|list|search|find|query|fetch|view|show|describe|resolve)")
_RUN_ENDS = (journal.AGENT_END, *OUTCOMES)


class Loop(Struct, frozen=True):
    agent_id: str  # Empty for the conversation.
    tool: str
    text: str  # The command or the path, redacted.
    count: int  # All the failures of the streak.
    since: float  # The first of them,
    last_at: float  # and the latest.
    agent_type: str = ""

    @property
    def subject(self) -> str:
        """`npm test`, or `Edit cart.py`."""
        kind = kind_of_tool(self.tool)
        text = self.text.rpartition("/")[2] if kind in ("edit", "read") else self.text
        return text if text and kind == "command" else f"{self.tool} {text}".strip()

    def words(self) -> str:
        return f"`{clip(self.subject, 60)}` failed {self.count} times"


def _may_edit(tool: str) -> bool:
    """Only its name says what an MCP server's tool does."""
    _, is_mcp, name = tool.rpartition("__")
    return bool(is_mcp) and not _READING.match(name)


class _Step(Struct, gc=False):
    """A tool call, a prompt or the end of a run."""

    name: str
    event: Event  # Of a call: the one that tells most about how it ended.
    described: Event  # Of a call: one that has its text, if any has come.

    @property
    def order(self) -> tuple[float, str]:
        return self.event.t, self.name

    @property
    def effect(self) -> int:
        kind, described = kind_of_tool(self.event.tool), self.described
        if kind == "other" and self.event.event == journal.TOOL_END and _may_edit(self.event.tool):
            return WRITES
        if kind != "command" or self.event.event == journal.REJECTED:
            return WRITES if kind == "edit" and self.event.event not in FAILURES else READS
        effect = effect_of(described.text) if described.text else MAY_WRITE
        if effect == WRITES:
            return WRITES
        # What we cannot see of a command may write. One that did not succeed is less likely to have.
        is_partly_seen = described.multiline or described.text.endswith("…")
        return max(READS, effect + bool(is_partly_seen) - (self.event.event != journal.TOOL_END))

    @property
    def waits(self) -> bool:
        kind = kind_of_tool(self.event.tool)
        return kind == "wait" or (kind == "command" and waits(self.described.text))


class _Streak(Struct, gc=False):
    failure: Event
    times: list[float] = []  # Of the latest failures.
    count: int = 0
    since: float = 0.0
    waited: int = 0  # How many of the tries came after a wait.
    has_waited: bool = False  # Since the last try.
    tried: tuple[str, ...] = ()  # The commands that began it anew. Running one again changes nothing more.

    def add(self, at: float) -> None:
        self.count, self.since = self.count + 1, self.since or at
        self.waited, self.has_waited = self.waited + self.has_waited, False
        self.times.append(at)
        del self.times[:-_TIMES_KEPT]

    def failures_after(self, at: float) -> int:
        return self.count if at < self.since else len(self.times) - bisect_right(self.times, at)

    def is_polling(self) -> bool:
        if self.count >= POLLING_TRIES and self.times[-1] - self.since >= POLLING_S:
            return False
        failure, kind = self.failure, kind_of_tool(self.failure.tool)
        asks = kind == "wait" or (kind == "command" and polls(failure.text, failure.cause))
        return bool(asks or failure.unready or 0 < self.waited >= (self.count - 1) / 2)


_Call = tuple[str, str, str, int]  # Its agent, tool, text and input.
_Open = dict[_Call, _Streak]  # The latest is last.


def _call_of(failure: Event) -> _Call:
    return failure.agent_id, failure.tool, failure.text, failure.input_sum


def _take(streaks: _Open, step: _Step) -> None:
    event = step.event
    if event.is_users_prompt:
        streaks.clear()
    elif ended := {event.agent_id} if event.event in _RUN_ENDS else {event.ended_agent} - {""}:
        for key in [key for key in streaks if key[0] in ended]:
            del streaks[key]
    if event.event in _OF_CALLS:
        if streaks:
            _note_call(streaks, step)
        if event.event in FAILURES and not event.interrupted:
            _note_failure(streaks, event)


def _note_call(streaks: _Open, step: _Step) -> None:
    """What a call does to the streaks that are open."""
    event, text, effect, is_wait = step.event, step.described.text, step.effect, step.waits
    has_succeeded = event.event == journal.TOOL_END
    for key, streak in list(streaks.items()):
        is_own = key[0] == event.agent_id
        # With no text, the call's start was lost, and it may be any call of its tool.
        if key[1] == event.tool and (key[2] == text or (has_succeeded and not text)):
            if has_succeeded and (is_own or effect == WRITES):
                del streaks[key]
        elif effect == WRITES:
            del streaks[key]
        elif is_own and effect == MAY_WRITE and text not in streak.tried:
            streaks[key] = _Streak(streak.failure, tried=(*streak.tried, text)[-_TRIED_KEPT:])
        elif is_own and is_wait:
            streak.has_waited = bool(streak.count)


def _note_failure(streaks: _Open, failure: Event) -> None:
    streak = streaks.pop(key := _call_of(failure), None)
    if not streak or (streak.failure.error_sum or streak.failure.cause) != (
        failure.error_sum or failure.cause
    ):
        streak = _Streak(failure)
    streaks[key] = streak
    streak.add(failure.t)
    if len(streaks) > _STREAKS_KEPT:  # The shortest goes, and of those the oldest.
        del streaks[min(streaks, key=lambda key: streaks[key].count)]


def _is_sound(event: Event) -> bool:
    """A damaged line can hold any type. The client's own side requests pose as agents with no type."""
    texts = (event.agent_id, event.agent_type, event.tool, event.call_id, event.text, event.cause)
    is_typed = all(type(each) is str for each in (*texts, event.ended_agent))
    is_side_request = event.agent_id and not event.agent_type and event.event in _OF_CALLS
    return is_typed and type(event.t) in (int, float) and type(event.input_sum) is int and not is_side_request


def _telling(event: Event) -> tuple[int, float]:
    return _OF_CALLS.index(event.event), -event.t


class Streaks:
    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}
        self._folded: _Open = {}
        self._folded_at = 0.0
        self._failed: dict[str, _Call] = {}  # By the name of a step that is kept.
        self._open: _Open | None = {}  # None when there are new steps.

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            is_call = event.event in _OF_CALLS
            matters = is_call or event.event in _RUN_ENDS or event.event == journal.PROMPT
            if not (matters and _is_sound(event) and event.t >= self._folded_at):
                continue
            name = (is_call and event.call_id) or f"{event.event} {event.agent_id} {event.t}"
            step = self._steps.setdefault(name, _Step(name, event, event))
            if is_call:
                step.event = max(step.event, event, key=_telling)
                step.described = step.described if step.described.text else event
            if event.event in FAILURES:
                self._failed[name] = _call_of(step.event)
            self._open = None
            if len(self._steps) > 2 * _STEPS_KEPT:
                self._fold(self._in_order()[:-_STEPS_KEPT])
        if len(self._steps) > 2 * _FEW_STEPS:
            self._fold(self._settled())

    def _settled(self) -> Iterable[_Step]:
        steps = self._in_order()
        until = steps[-1].event.t - _LATEST_HOOK_S
        return takewhile(
            lambda step: step.event.t < until and step.event.event != journal.TOOL_START, steps[:-_FEW_STEPS]
        )

    def _in_order(self) -> list[_Step]:
        return sorted(self._steps.values(), key=attrgetter("order"))

    def _fold(self, steps: Iterable[_Step]) -> None:
        for step in steps:
            _take(self._folded, self._steps.pop(step.name))
            self._failed.pop(step.name, None)
            self._folded_at = step.event.t

    def _may_have(self, failures: int) -> bool:
        """Whether any call has failed so often at all. Mostly none has, and the steps need no look."""
        counts = Counter(self._failed.values())
        counts.update({call: streak.count for call, streak in self._folded.items()})
        return max(counts.values(), default=0) >= failures

    def _streaks(self, at_least: int) -> _Open:
        if self._open is None:
            if not ((self._failed or self._folded) and self._may_have(at_least)):
                return {}
            self._open = {key: replace(each, times=each.times[:]) for key, each in self._folded.items()}
            for step in self._in_order():
                _take(self._open, step)
        return self._open

    def loops(self, at_least: int, since: float, run_over_at: Callable[[str], float]) -> list[Loop]:
        """`run_over_at` gives, for an agent's id, the time up to which failures are of an earlier run."""
        found: list[Loop] = []
        for (agent_id, tool, text, _), streak in self._streaks(at_least).items():
            if streak.failures_after(since) < at_least or streak.is_polling():
                continue
            if (count := streak.failures_after(run_over_at(agent_id))) >= at_least:
                began = streak.since if count == streak.count else streak.times[-count]
                agent_type = summary(streak.failure.agent_type, 40) if agent_id else ""
                names = summary(tool, 120), summary(text)
                found.append(Loop(agent_id, *names, count, began, streak.times[-1], agent_type))
        return sorted(found, key=attrgetter("since", "agent_id", "text"))


def recalled(session_id: str, hooks: HookState) -> Streaks:
    """The streaks in a journal. It is read in full only from the first failure that may still count."""
    turn, agents = hooks.last_turn(), hooks.agents.running(hooks.valid_from)
    after = max(hooks.valid_from, hooks.stopped_at(), turn.first_at - JITTER_S if turn else 0)
    streaks, offset = Streaks(), max(0, hooks.offset - _RECALLED_BYTES)
    only = tuple(f'"{name}"'.encode() for name in FAILURES)
    for failures, end in journal.steps(session_id, offset, _READ_BYTES, only):
        if any(each.agent_id in agents or each.t > after for each in filter(_is_sound, failures)):
            for events, _ in journal.steps(session_id, offset, _READ_BYTES):
                streaks.add(events)
            break
        offset = end
    return streaks
