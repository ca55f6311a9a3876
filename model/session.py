"""One session, whole: all that the tabs are drawn from."""

import math
from collections import Counter

from ..config.prices import Prices
from ..state import holds
from ..state.activity import Activity, activity, conversation, running_agents
from ..state.context import Context
from ..state.prompts import JITTER_S
from . import agents, turns
from .agents import Agent
from .cached import Cached, is_of_an_earlier_process
from .call_times import CallTimes
from .context import context_now
from .heard import Heard
from .known import QUIET_S, Known
from .money import Money, money_of
from .records import MAIN, Call, Stretch
from .transcripts import Transcripts
from .turns import Turn

_THOROUGH_S = 1.0
_EVERY_AGENT_S = 10.0
_SETTLING_S = 3.0  # For so long after an event, what follows from it can still change with time alone.


class Session:
    agents: dict[str, Agent]
    turns: list[Turn]
    money: Money
    context: Context | None
    activity: Activity
    problems: list[str]

    def __init__(self, known: Known, prices: Prices, now: float, patience_s: float = math.inf) -> None:
        """Past its patience, it leaves the transcripts of further agents to the next `refresh`."""
        self.id, self._prices = known.id, prices
        self.cached, self._heard = Cached(known), Heard(known.id)
        self.transcripts, self._call_times = Transcripts("", known.id, prices), CallTimes(known.id)
        self.agents, self.alive = {}, False
        self.is_working = False  # Its own conversation is in a turn.
        self.unrecorded: list[Stretch] = []
        self._watched: list[str] = []
        self.version = 0  # Rises whenever something may have changed.
        self._studied_at = self._swept_at = self._changed_at = self._recorded_at = 0.0
        self.refresh(now, patience_s)

    @property
    def project(self) -> str:
        return self.cached.known.project or self.transcripts.main.first_cwd

    @property
    def cwd(self) -> str:
        return self.cached.client.cwd or self.transcripts.main.cwd or self.project

    @property
    def title(self) -> str:
        return self.cached.client.name or self.transcripts.main.title

    @property
    def last_turn_usd(self) -> float | None:
        """The pill's figure, which has the side calls too. Without one, the turn's recorded requests."""
        reported = self.cached.live.last_turn_usd()
        return self.turns[-1].tally.cost_usd if reported is None and self.turns else reported

    def place(self) -> tuple[str, str]:
        """Its `$TMUX` and its pane. With no hook to tell, they are read from its process."""
        known, process = self.cached.known, self.cached.process
        if known.tmux or not process:
            return known.tmux, known.pane
        env = process.environment() or {}
        return env.get("TMUX", ""), env.get("TMUX_PANE", "")

    def refresh(self, now: float, patience_s: float = math.inf) -> bool:
        """Cheap when nothing has happened. Returns whether anything has."""
        thorough = abs(now - self._studied_at) >= _THOROUGH_S
        sweep = abs(now - self._swept_at) >= _EVERY_AGENT_S
        changed = self.cached.catch_up(now, thorough)
        if self.cached.known.transcript != self.transcripts.path:
            self.transcripts = Transcripts(self.cached.known.transcript, self.id, self._prices)
        # An agent that was woken writes a moment after whoever woke it.
        is_waking = thorough and abs(now - self._recorded_at) < _SETTLING_S
        watched = [*self._watched, *running_agents(self.cached.live, self.cached.slow)]
        if self.transcripts.catch_up(None if sweep or is_waking else watched, patience_s):
            changed, self._recorded_at = True, now if self.version else 0.0
        self._studied_at = now if thorough else self._studied_at
        self._swept_at = now if sweep else self._swept_at
        self._changed_at = now if changed else self._changed_at
        is_settling = thorough and abs(now - self._changed_at) < _SETTLING_S
        if changed or is_settling or self._is_alive(now) != self.alive or (sweep and self._is_stale(now)):
            self._assemble(now)
            return True
        return False

    def _is_stale(self, now: float) -> bool:
        has_rested = bool(self._watched) and not self.activity.agents and now - self._changed_at > QUIET_S
        return has_rested or 0 < self.activity.resumes_at <= now or self._problems() != self.problems

    def _is_alive(self, now: float) -> bool:
        """With no word of a process, a transcript that is still being written counts."""
        known, main = self.cached.known, self.transcripts.main
        if known.pid or known.ended or self.cached.alive:
            return self.cached.alive
        has_left = main.saved_usd is not None and main.saved_at >= main.last_at
        last_at = max([main.last_at, *(agent.last_at for agent in self.agents.values())])
        return not has_left and now - last_at < QUIET_S

    def _assemble(self, now: float) -> None:
        cached, transcripts, main = self.cached, self.transcripts, self.transcripts.main
        self.version += 1
        self.alive = self._is_alive(now)
        self._heard.catch_up(self.cwd)
        threads = {MAIN: main, **{name: file.thread for name, file in transcripts.agents.items()}}
        self.unrecorded = self._heard.unrecorded(transcripts.book, threads)
        self.agents = agents.assemble(transcripts, self._heard, self.unrecorded, cached, self.alive)
        self._watched = [
            each.id
            for each in self.agents.values()
            if each.status == "running" or now - each.last_at < QUIET_S
        ]
        heard = [stretch for stretch in self.unrecorded if stretch.agent_id == MAIN]
        own = [*main.stretches, *(stretch for stretch in heard if stretch.opener == "person")]
        is_working = self.is_working = bool(own) and self._is_working(own[-1], now)
        if own and not is_working and not own[-1].outcome and cached.live.stopped_at() >= own[-1].last_at > 0:
            own[-1].outcome = "done"  # Its last reply is not on disk yet.
        elif own and not is_working and not own[-1].outcome and cached.slow.turn_over_at > own[-1].last_at:
            own[-1].outcome, own[-1].last_at = "interrupted", cached.slow.turn_over_at
        others = [*transcripts.compacting, *(stretch for stretch in heard if stretch.opener != "person")]
        self.turns = turns.assemble(own, others, self.agents, transcripts.book, is_working)
        self._settle_calls(own[-1] if is_working else None)
        self.money, self.context = money_of(transcripts, self.agents, cached), context_now(main, cached)
        self.activity = self._activity(is_working, now)
        self.problems = self._problems()

    def _is_working(self, last: Stretch, now: float) -> bool:
        cached, slow = self.cached, self.cached.slow
        if not self.alive or is_of_an_earlier_process(last.last_at, cached):
            return False
        by_hooks, heard_at = conversation(cached.live, slow)
        if heard_at > last.last_at:
            return by_hooks.state == "working" and (not last.outcome or heard_at > last.last_at + JITTER_S)
        is_idle = slow.is_idle and last.last_at < slow.status_at < now - JITTER_S
        return not last.outcome and not is_idle

    def _settle_calls(self, working: Stretch | None) -> None:
        """Ends the calls that have no result and never will, and those that ran in the background."""
        book = self.transcripts.book
        heard = [call for stretch in self.unrecorded for call in stretch.calls if not call.ended_at]
        for call in [*book.open_calls.values(), *heard]:
            agent = self.agents.get(call.agent_id)
            if call.task_id and (notice := book.notices.get(call.task_id)):
                call.ended_at, call.exit_code, call.status = notice.at, notice.exit_code, notice.status
                del book.open_calls[call.id]
                continue
            if call.task_id:
                goes_on = self.alive and not is_of_an_earlier_process(call.at, self.cached)
            else:
                present = (agent.stretches[-2:] if agent.status == "running" else []) if agent else [working]
                goes_on = call.stretch in present or (call.ref is None and any(present))
            call.status = "running" if goes_on else "stopped"

    def _activity(self, is_working: bool, now: float) -> Activity:
        found = activity(self.cached.live, self.cached.client, self.cached.slow, True, now)
        if not self.alive:
            found = Activity("ended")
        elif is_working and found.state not in ("working", "waiting", "suspended"):
            found = Activity("working", self.turns[-1].first.at)
        found.agents = sum(agent.status == "running" for agent in self.agents.values())
        return found

    def _problems(self) -> list[str]:
        found, main = self.transcripts.problems(), self.transcripts.main
        has_replied = bool(self.cached.client.context_tokens or self.cached.live.has_called)
        if has_replied and not main.lines.modified_at and not main.lines.error:
            found.append("Claude Code has written no transcript; this is what its hooks said.")
        return found

    def open_calls(self) -> list[Call]:
        """Those with no result in a transcript."""
        heard = (call for stretch in self.unrecorded for call in stretch.calls)
        return [*(call for call in self.transcripts.book.open_calls.values() if not call.result), *heard]

    def is_asking(self, call: Call) -> bool:
        """Whether it has yet to begin, since the person has not answered."""
        if self.activity.state != "waiting" or call.status != "running" or call.task_id:
            return False
        questions = self.cached.live.open_questions()
        return questions.get(call.agent_id, (0, ""))[1] == call.tool if questions else call.agent_id == MAIN

    def is_held(self, call: Call, now: float) -> bool:
        """Whether it has yet to begin, since it waits at the gate."""
        may_be = call.status == "running" and self.cached.slow.is_held
        return may_be and any(waiter.call_id == call.id for waiter in holds.waiters(now))

    def elapsed_s(self, call: Call, now: float) -> float | None:
        return None if self.is_held(call, now) else self._call_times.elapsed_s(call, now)

    def uses(self) -> Counter[str]:
        """By tool."""
        return self.transcripts.book.uses + Counter(
            call.tool for each in self.unrecorded for call in each.calls
        )

    def call(self, call_id: str) -> Call | None:
        heard = (call for stretch in self.unrecorded for call in stretch.calls if call.id == call_id)
        return self.transcripts.book.calls.get(call_id) or next(heard, None)

    def recipient(self, message: Call) -> str | None:
        """The id of the agent that a message went to, MAIN, or None for someone outside this session."""
        if message.target in ("team-lead", "main"):
            return MAIN
        if message.target in self.agents:
            return message.target
        named = [agent for agent in self.agents.values() if agent.meta.name == message.target]
        return next((agent.id for agent in reversed(named) if agent.started_at <= message.at), None)
