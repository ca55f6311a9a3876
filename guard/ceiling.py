"""Lets a request go only when its likely price fits under every budget, beside those that are under way."""

from collections import deque

from ..config.prices import Prices
from ..cost.estimate import Planned, likely_usd, usd_of
from ..cost.request import ANY_SPEED, FAST, US_ONLY, Request, cache_life_s
from ..sessions.detail.records import MAIN
from ..sessions.detail.runs import Transcript
from ..sessions.spend.counter import SpendCounter
from ..state import steps
from ..state.steps import Step
from .checks.budget import BudgetUse
from .enforceability import hook_obstacle_of
from .hold_reason import HoldReason
from .saved_state import NextRequest
from .step_notes import StepNote, StepNotes
from .suspension import can_suspend
from .watched_sessions import WatchedSessions

_KEPT_REQUESTS, _KEPT_AGENTS = 5, 1000
_SAYS_SO_AFTER_S = 2.0
_FORK_SHOWS_WITHIN_S = 1.5  # A fork's transcript, which names its parent, is written after its first prompt.


def _key(step: Step, agent_id: str | None = None) -> tuple[str, str, int]:
    return step.session_id, step.agent_id if agent_id is None else agent_id, step.pid


class Ceiling:
    def __init__(self, watched: WatchedSessions, prices: Prices) -> None:
        self._watched, self._prices = watched, prices
        self.notes = StepNotes(self._note_use)
        self._earlier: dict[tuple[str, str, int], deque[Request]] = {}  # By session, agent and process.
        self._firsts: dict[str, deque[Request]] = {}  # By session: the first requests of its latest agents.
        self._likely: dict[str, float] = {}  # By waiting step.
        self.queued = set[str]()  # The sessions with a request that waits only for others to end.
        self._cache_life_s = 300  # Of the conversation that last showed it.

    def _counter(self, step: Step) -> SpendCounter | None:
        return self._watched.tracker.counters.get(step.session_id)

    def _transcript(self, step: Step) -> Transcript | None:
        if not (session := (counter := self._counter(step)) and counter.session):
            return None
        agent = session.transcripts.agents.get(step.agent_id)
        return session.transcripts.main if step.agent_id == MAIN else agent and agent.transcript

    def _earlier_of(self, step: Step) -> deque[Request]:
        """The link tells of a request sooner than the transcript does, and also where there is none."""
        key, transcript = _key(step), self._transcript(step)
        recorded = transcript.latest_requests if transcript else ()
        known = self._earlier.pop(key, None) or deque(recorded, _KEPT_REQUESTS)
        self._earlier[key] = known
        if len(self._earlier) > _KEPT_AGENTS:
            self._firsts.pop(next(iter(self._earlier))[0], None)
            del self._earlier[next(iter(self._earlier))]
        return known

    def _note_use(self, note: StepNote, request: Request | None) -> None:
        step = note.step
        if not request or not request.context_tokens:
            return
        earlier = self._earlier.setdefault(_key(step), deque(maxlen=_KEPT_REQUESTS))
        if step.agent_id != MAIN and not earlier:
            self._firsts.setdefault(step.session_id, deque(maxlen=_KEPT_REQUESTS)).append(request)
        earlier.append(request)
        if note.grant:
            note.grant.usd = usd_of(request.model, self._flags(step), request.figures, self._prices)

    def _flags(self, step: Step) -> int:
        """The link does not tell these."""
        transcript, counter = self._transcript(step), self._counter(step)
        flags = transcript.latest_requests[-1].flags if transcript and transcript.latest_requests else 0
        is_fast = counter and counter.session and counter.session.watcher.statusline.fast
        return flags & (ANY_SPEED | US_ONLY) | (FAST if is_fast else 0)

    def _likely_usd(self, step: Step, now: float) -> float:
        earlier, transcript, is_main = self._earlier_of(step), self._transcript(step), step.agent_id == MAIN
        life_s = self._cache_life_s if is_main else 300
        for request in transcript.latest_requests if transcript else ():
            life_s = cache_life_s(request.figures, life_s)
        self._cache_life_s = life_s if is_main else self._cache_life_s
        planned = Planned(step.model, now, step.tokens, step.new_tokens, self._flags(step), is_main)
        planned.is_compaction, planned.cache_life_s = step.is_compaction, life_s
        if earlier and transcript and transcript.compactions:
            planned.was_compacted = transcript.compactions[-1].at > earlier[-1].at
        if earlier and (counter := self._counter(step)):
            planned.is_resumed = (
                bool(earlier[-1].key) and earlier[-1].at < counter.ref.since
            )  # A link's has no key.
        firsts = () if is_main else self._firsts.get(step.session_id, ())
        likely = likely_usd(planned, list(earlier), firsts, self._prices)
        if not (is_main or earlier or firsts):  # The session's first agent is at least as dear as its lead.
            leads = list(self._earlier.get(_key(step, MAIN), ()))[-1:]
            likely = max(likely, likely_usd(planned, [], leads, self._prices))
        return likely

    def estimate(self, next_requests: dict[str, NextRequest], now: float) -> None:
        """Notes the dearest request that waits in each session.

        One that has stopped waiting, as after a C-c, stands until its family asks for another.
        """
        waiting = self.notes.waiting
        self._likely = {note.name: self._likely_usd(note.step, now) for note in waiting}
        for note in waiting:
            for counter in self._watched.family_of(note.step.session_id):
                if (known := next_requests.get(counter.id)) and known.seen_at < note.step.since:
                    del next_requests[counter.id]
        for note in waiting:
            name, usd = note.step.session_id, self._likely[note.name]
            if name not in next_requests or usd >= next_requests[name].usd:
                next_requests[name] = NextRequest(usd, now)
        for counter in self._watched.tracker.counters.values():
            if counter.is_alive and counter.account.parent and (usd := self._unasked_usd(counter)):
                next_requests[counter.id] = NextRequest(usd, now)

    def _unasked_usd(self, child: SpendCounter) -> float:
        """A child with no hooks asks nothing. It is suspended while two usual requests are still paid for:
        one may be under way.
        """
        if steps.has_link(child.ref.key) or not (can_suspend(child) and hook_obstacle_of(child)):
            return 0.0
        siblings = (each.account for each in self._watched.family_of(child.id) if each.account.parent)
        means = (each.total.recorded_usd / each.requests for each in siblings if each.requests)
        return 2 * max(means, default=0.0)

    def _is_placed(self, step: Step, now: float) -> bool:
        """Whether it is known which budgets cover the session."""
        counter = self._counter(step)
        if not (counter and counter.session):
            return False
        is_unexplained = step.has_replies and not (counter.account.requests or counter.account.parent)
        is_known = counter.is_alive and (not is_unexplained or self._earlier.get(_key(step, MAIN)))
        return bool(is_known) or abs(now - step.since) > _FORK_SHOWS_WITHIN_S

    def admit(self, uses: list[BudgetUse], reasons: list[HoldReason], now: float) -> None:
        self.queued.clear()
        if not (waiting := self.notes.waiting):
            return
        ceilings = [use for use in uses if use.is_ceiling]
        covered = [{counter.id for group in use.groups for counter in group.counters} for use in ceilings]
        taken = [
            sum(note.grant.usd for note in self.notes.reserved if note.grant and note.step.session_id in ids)
            for ids in covered
        ]
        for note in waiting:
            step, usd = note.step, self._likely[note.name]
            if not self._is_placed(step, now) or any(each.holds(step) for each in reasons):
                continue
            own = [index for index, ids in enumerate(covered) if step.session_id in ids]
            if all(
                self._watched.has_counted(ceilings[at]) and ceilings[at].fits(taken[at] + usd) for at in own
            ):
                self.notes.grant(note, usd, now)
            elif abs(now - step.since) > _SAYS_SO_AFTER_S:
                self.queued.add(step.session_id)
            for index in own:  # A request that waits keeps its place, or cheaper ones would starve it.
                taken[index] += usd
