"""Finds the session that another one is a fork of, or was started by, and notes that in both accounts."""

from collections.abc import Sequence

from ...state.steps import Step
from ..spend.counter import SpendCounter
from .tracker import GroupTracker

_LOOK_S = 1.0
_SHOWS_WITHIN_S = 20  # What tells of a parent is there this long after we first see the session.


class ParentFinder:
    def __init__(self, tracker: GroupTracker) -> None:
        self._tracker = tracker
        self._seen_at: dict[str, float] = {}
        self._looked_at = 0.0

    def refresh(self, steps: Sequence[Step], now: float) -> bool:
        """Includes the relatives of every session. Returns whether that changed anything."""
        counters, before = self._tracker.counters, len(self._tracker.counters)
        self._seen_at = {name: at for name, at in self._seen_at.items() if name in counters}
        asking, has_linked = {step.session_id: step for step in steps}, False
        if is_due := abs(now - self._looked_at) >= _LOOK_S:
            self._looked_at = now
        for counter in list(counters.values()):
            account, session = counter.account, counter.session
            if is_first := counter.id not in self._seen_at:
                for name in filter(None, (account.parent, *account.children)):
                    self._tracker.counter_of(name, counter.ref.profile)
            is_new = abs(now - self._seen_at.setdefault(counter.id, now)) < _SHOWS_WITHIN_S
            if session and (fork := session.transcripts.main.continued_in) and fork not in account.children:
                has_linked |= self._link(counter, self._tracker.counter_of(fork, counter.ref.profile))
            is_open = not account.parent and (is_first or (is_new and is_due) or counter.id in asking)
            if is_open and (
                name := self._forked_from(counter) or self._started_by(counter, asking.get(counter.id))
            ):
                has_linked |= self._link(self._tracker.counter_of(name, counter.ref.profile), counter)
        return has_linked or len(counters) != before

    def _link(self, parent: SpendCounter, child: SpendCounter) -> bool:
        if parent is child:
            return False
        child.account.parent = parent.id
        parent.account.children = list(dict.fromkeys([*parent.account.children, child.id]))
        parent.save()
        child.save()
        return True

    def _forked_from(self, counter: SpendCounter) -> str:
        if not (session := counter.session):
            return ""
        born_of, transcripts, process = counter.reported.born_of, session.transcripts, session.watcher.process
        # The process has left another session for this one: by a fork, or by a `/clear` that no hook told of.
        birth = counter.reported.birth
        is_forked_here = birth and born_of == "fork" and birth.pid == counter.ref.pid
        if counter.ref.pid and (is_forked_here or not (born_of or counter.account.requests)):
            same = [each for each in self._tracker.counters.values() if each.ref.pid == counter.ref.pid]
            if left := [each for each in same if each is not counter and each.session]:
                return max(left, key=lambda each: each.account.last_at).id
        if born_of not in ("", "fork"):
            return ""
        if process and (named := counter.ref.client.forked_from(process)):
            return named
        if origins := transcripts.main.origins if born_of or transcripts.copied_keys() else ():
            return max(
                origins,
                key=lambda name: self._tracker.counter_of(name, counter.ref.profile).account.started_at,
            )
        return ""

    def _started_by(self, counter: SpendCounter, step: Step | None) -> str:
        if (
            not (session := counter.session)
            or not (process := session.watcher.process)
            or counter.account.team
        ):
            return ""
        # A job's process comes from a daemon, which has the variables of whoever needed it first.
        if session.watcher.entry.job_id:
            return step.launched_by if step and step.launched_by != counter.id else ""
        running = {each.ref.key: each.id for each in self._tracker.counters.values() if each.is_alive}
        above = (running[pid] for pid in process.parent_pids() if pid in running)
        return next(above, "") or counter.ref.client.started_by(process)
