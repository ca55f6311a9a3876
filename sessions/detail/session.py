"""One session, whole: all that the tabs are drawn from."""

import math
from collections import Counter

from ...clients.client import Setup
from ...clients.facts import LEAD
from ...config.prices import Prices
from ...state import holds
from ...state.activity import Activity, activity, conversation, running_agents
from ...state.context import Context
from ...state.prompts import JITTER_S
from ..live.watcher import Watcher
from ..ref import QUIET_S, SessionRef
from . import agents, turns
from .agents import Agent
from .call_times import CallTimes
from .context import context_now
from .cost import SessionCost, cost_of
from .pending_calls import LeanPendingCalls, PendingCalls
from .records import MAIN, Run, ToolCall
from .transcript_set import TranscriptSet
from .turns import Turn

_THOROUGH_S = 1.0
_EVERY_AGENT_S = 10.0
_SETTLING_S = 3.0  # For this long after an event, the status can still change with time alone.


class SessionDetail:
    agents: dict[str, Agent]
    turns: list[Turn]
    cost: SessionCost
    context: Context | None
    activity: Activity
    problems: list[str]

    def __init__(
        self, ref: SessionRef, prices: Prices, now: float, patience_s: float = math.inf, lean: bool = False
    ) -> None:
        """After `patience_s`, the transcripts of further agents are left to the next `refresh`.

        A `lean` session has the totals, the statuses, the open calls and the last few runs. It has no turns,
        no ended calls and no cost for each run. Without those, `cost.client_usd` is a lower bound once a
        session has been resumed.
        """
        self.id, self._prices, self._is_lean = ref.id, prices, lean
        self._pending = LeanPendingCalls(ref.client) if lean else PendingCalls(ref.client)
        self.watcher = Watcher(ref.id, False, ref, open_calls=self._pending)
        self.transcripts = TranscriptSet(ref.client, "", ref.id, prices, lean)
        self._call_times = CallTimes(ref.id)
        self.agents, self.turns, self.alive, self._is_running = {}, [], False, False
        self.is_working = False  # The main conversation is in a turn.
        self.unrecorded: list[Run] = []
        self._watched: list[str] = []
        self.version = 0  # Rises whenever something may have changed.
        self._studied_at = self._swept_at = self._changed_at = self._recorded_at = 0.0
        self.refresh(now, patience_s)

    @property
    def project(self) -> str:
        return self.watcher.ref.project or self.transcripts.main.first_cwd

    @property
    def setup(self) -> Setup:
        return self.watcher.ref.client.setup(self.project, self.watcher.process)

    @property
    def cwd(self) -> str:
        return self.watcher.statusline.cwd or self.transcripts.main.cwd or self.project

    @property
    def title(self) -> str:
        return self.watcher.statusline.name or self.transcripts.main.title

    @property
    def last_turn_usd(self) -> float | None:
        """The pill's figure, which includes side requests. Without it, the turn's recorded requests."""
        reported = self.watcher.hooks.last_turn_usd()
        return self.turns[-1].tally.cost_usd if reported is None and self.turns else reported

    def place(self) -> tuple[str, str]:
        """The session's `$TMUX` and pane. Without hooks, they are read from its process."""
        watcher = self.watcher
        if watcher.ref.tmux or not watcher.process:
            return watcher.ref.tmux, watcher.ref.pane
        return watcher.variable("TMUX"), watcher.variable("TMUX_PANE")

    def refresh(self, now: float, patience_s: float = math.inf) -> bool:
        """Cheap when nothing has happened. Returns whether anything has."""
        thorough = abs(now - self._studied_at) >= _THOROUGH_S
        sweep = abs(now - self._swept_at) >= _EVERY_AGENT_S
        changed = self._watch(now, thorough)
        if (ref := self.watcher.ref).transcript != self.transcripts.path:
            self.transcripts = TranscriptSet(ref.client, ref.transcript, self.id, self._prices, self._is_lean)
        # An agent that was woken writes a moment after the agent that woke it.
        is_waking = thorough and abs(now - self._recorded_at) < _SETTLING_S
        hooks = self.watcher.hooks
        # Hooks tell of an agent that wakes, so the guard need not wait for a look at every finished one.
        by_hooks = self._is_lean and bool(hooks.agents.by_id)
        hooked = hooks.agents.by_id if by_hooks and changed else running_agents(hooks, self.watcher.keeper)
        watched = list(dict.fromkeys([*self._watched, *hooked]))
        if self.transcripts.catch_up(None if sweep or is_waking else watched, patience_s, by_hooks):
            changed, self._recorded_at = True, now if self.version else 0.0
        self._studied_at = now if thorough else self._studied_at
        self._swept_at = now if sweep else self._swept_at
        self._changed_at = now if changed else self._changed_at
        is_settling = thorough and abs(now - self._changed_at) < _SETTLING_S
        if changed or is_settling or self._is_alive(now) != self.alive or (sweep and self._is_stale(now)):
            self._assemble(now)
            return True
        return False

    def _watch(self, now: float, thorough: bool) -> bool:
        watcher, before = self.watcher, (self.watcher.version, self._is_running)
        watcher.glance("everything")
        lacks_settings = watcher.version != before[0] and not watcher.has_keeper_state
        if lacks_settings or (thorough and not watcher.ref.transcript):
            watcher.review()
        if thorough or watcher.version != before[0]:
            self._is_running = not (watcher.ref.ended or watcher.has_died(now, surely=True))
            watcher.version += watcher.note_suspension(now)
        return (watcher.version, self._is_running) != before

    def _is_stale(self, now: float) -> bool:
        has_rested = bool(self._watched) and not self.activity.agents and now - self._changed_at > QUIET_S
        return has_rested or 0 < self.activity.resumes_at <= now or self._problems() != self.problems

    def _is_alive(self, now: float) -> bool:
        """If no process is known, a session whose transcript is still being written is alive."""
        ref, main = self.watcher.ref, self.transcripts.main
        if ref.pid or ref.ended or self._is_running or ref.is_shared:
            return self._is_running
        has_left = main.saved_usd is not None and main.saved_at >= main.last_at
        last_at = max([main.last_at, *(agent.last_at for agent in self.agents.values())])
        return not has_left and now - last_at < QUIET_S

    def _assemble(self, now: float) -> None:
        watcher, transcripts, main = self.watcher, self.transcripts, self.transcripts.main
        self.version += 1
        self.alive = self._is_alive(now)
        by_agent = {MAIN: main, **{name: file.transcript for name, file in transcripts.agents.items()}}
        self.unrecorded = self._pending.unrecorded(transcripts.tool_calls, by_agent, self.cwd)
        self.agents = agents.assemble(transcripts, self._pending, self.unrecorded, watcher, self.alive)
        every = self.agents.values()
        self._watched = [one.id for one in every if one.status == "running" or now - one.last_at < QUIET_S]
        pending = [run for run in self.unrecorded if run.agent_id == MAIN]
        own = [*main.runs, *(run for run in pending if run.opener == "person")]
        is_working = self.is_working = bool(own) and self._is_working(own[-1], now)
        if own and not is_working and not (last := own[-1]).outcome:
            if watcher.hooks.stopped_at() >= last.last_at > 0:
                last.outcome = "done"  # Its last reply is not on disk yet.
            elif watcher.keeper.turn_over_at > last.last_at:
                last.outcome, last.last_at = "interrupted", watcher.keeper.turn_over_at
        if not self._is_lean:
            others = [*transcripts.compacting, *(run for run in pending if run.opener != "person")]
            self.turns = turns.assemble(own, others, self.agents, transcripts.tool_calls, is_working)
        self._settle_calls(own[-1] if is_working else None)
        self.cost, self.context = cost_of(transcripts, self.agents, watcher), context_now(main, watcher)
        self.activity = self._activity(own, now)
        self.problems = self._problems()

    def _is_working(self, last: Run, now: float) -> bool:
        watcher, keeper = self.watcher, self.watcher.keeper
        if not self.alive or watcher.is_of_an_earlier_process(last.last_at):
            return False
        by_hooks, seen_at = conversation(watcher.hooks, keeper)
        if seen_at > last.last_at:
            return by_hooks.state == "working" and (not last.outcome or seen_at > last.last_at + JITTER_S)
        is_idle = keeper.is_idle and last.last_at < keeper.status_at < now - JITTER_S
        return not last.outcome and not is_idle

    def _settle_calls(self, working: Run | None) -> None:
        """Ends the calls that have no result and never will, and those that ran in the background."""
        tool_calls = self.transcripts.tool_calls
        pending = [call for call in self._unrecorded_calls() if not call.ended_at]
        for call in [*tool_calls.open_calls.values(), *pending]:
            agent = self.agents.get(call.agent_id)
            if call.task_id and (notice := tool_calls.notices.get(call.task_id)):
                call.ended_at, call.exit_code, call.status = notice.at, notice.exit_code, notice.status
                del tool_calls.open_calls[call.id]
                continue
            if call.task_id:
                goes_on = self.alive and not self.watcher.is_of_an_earlier_process(call.at)
            else:
                present = (agent.runs[-2:] if agent.status == "running" else []) if agent else [working]
                goes_on = call.run in present or (call.ref is None and any(present))
            call.status = "running" if goes_on else "stopped"

    def _activity(self, own: list[Run], now: float) -> Activity:
        found = activity(self.watcher.hooks, self.watcher.statusline, self.watcher.keeper, True, now)
        if not self.alive:
            found = Activity("ended")
        elif self.is_working and found.state not in ("working", "waiting", "suspended"):
            found = Activity("working", turns.first_runs(own)[-1].at)
        found.agents = sum(agent.status == "running" for agent in self.agents.values())
        return found

    def _problems(self) -> list[str]:
        found, reader = self.transcripts.problems(), self.transcripts.reader
        has_replied = bool(self.watcher.statusline.context_tokens or self.watcher.hooks.has_called)
        if has_replied and not reader.written_at and not reader.problem:
            found.append(
                f"{self.watcher.ref.client.title} has written no transcript; this is what its hooks said."
            )
        return found

    def _unrecorded_calls(self) -> list[ToolCall]:
        return [call for run in self.unrecorded for call in run.calls]

    def open_calls(self) -> list[ToolCall]:
        """The tool calls that have no result in a transcript."""
        recorded = self.transcripts.tool_calls.open_calls.values()
        return [call for call in recorded if not call.result] + self._unrecorded_calls()

    def is_asking(self, call: ToolCall) -> bool:
        """Whether the tool call has yet to begin, since the user has not answered."""
        if self.activity.state != "waiting" or not call.is_open:
            return False
        questions = self.watcher.hooks.open_questions()
        return questions.get(call.agent_id, (0, ""))[1] == call.tool if questions else call.agent_id == MAIN

    def is_held(self, call: ToolCall, now: float) -> bool:
        """Whether the tool call has yet to begin, since it waits at the gate."""
        may_be = call.status == "running" and self.watcher.keeper.is_held
        return may_be and any(waiter.call_id == call.id for waiter in holds.waiters(now))

    def elapsed_s(self, call: ToolCall, now: float) -> float | None:
        return None if self.is_held(call, now) else self._call_times.elapsed_s(call, now)

    def uses(self) -> Counter[str]:
        """The number of calls of each tool."""
        return self.transcripts.tool_calls.uses + Counter(call.tool for call in self._unrecorded_calls())

    def call(self, call_id: str) -> ToolCall | None:
        pending = (call for call in self._unrecorded_calls() if call.id == call_id)
        return self.transcripts.tool_calls.calls.get(call_id) or next(pending, None)

    def recipient(self, message: ToolCall) -> str | None:
        """The id of the agent that a message went to, MAIN, or None for someone outside this session."""
        if message.target in (LEAD, "main"):
            return MAIN
        if message.target in self.agents:
            return message.target
        named = [agent for agent in self.agents.values() if agent.meta.name == message.target]
        return next((agent.id for agent in reversed(named) if agent.started_at <= message.at), None)
