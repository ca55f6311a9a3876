"""Tracks the sessions that a budget or a pause covers."""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..clients.catalog import client_at, own_profiles
from ..config import paths
from ..config.prices import Prices
from ..sessions.groups.family import FamilyTree
from ..sessions.groups.group import SessionGroup
from ..sessions.groups.links import locate
from ..sessions.groups.parents import ParentFinder
from ..sessions.groups.tracker import GroupTracker
from ..sessions.ref import SessionRef, live_sessions, placed
from ..sessions.spend.counter import SpendCounter
from ..sessions.spend.reported import day_of
from ..state import files
from ..state.steps import Step
from ..system.listing import names_in
from .checks.budget import BudgetUse
from .past_spend import PastSpend
from .rules import Rules

_LIVE_S = 2.0
_SWEEP_S = 20.0  # How often to look for a session that came and went without running a hook.
_SETTLES_S = 5.0  # A client still writes to its files for a moment after it has ended.
_BATCH = 5  # So many ended sessions are in memory at a time.


class WatchedSessions:
    def __init__(self, prices: Prices) -> None:
        self.tracker = GroupTracker(prices, lean=True)
        self._parents, self._past = ParentFinder(self.tracker), PastSpend()
        self._fingerprint: object = None
        self._looked_at = self._swept_at = self._swept_from = 0.0
        self._alive_at: dict[str, float] = {}
        self._uncounted: list[tuple[str, str, str]] = []  # Each session's id, profile and transcript.

    @property
    def is_read(self) -> bool:
        """Until then, the spend may be higher than we know."""
        return not self._uncounted and all(each.is_read for each in self.tracker.counters.values())

    def has_counted(self, use: BudgetUse) -> bool:
        counters = (counter for group in use.groups for counter in group.counters)
        return not (use.budget.is_periodic and self._uncounted) and all(each.is_read for each in counters)

    def family_of(self, session_id: str) -> list[SpendCounter]:
        family = FamilyTree(self.tracker.groups).around(session_id)
        return family.counters if family else []

    def past_spend(self, rules: Rules, now: float) -> dict[str, tuple[float, list[str]]]:
        return {each.id: self._past.under(each, now) for each in rules.budgets if each.is_periodic}

    def refresh(
        self,
        rules: Rules,
        now: float,
        from_hooks: Collection[str] = (),
        patience_s: float = math.inf,
        steps: Sequence[Step] = (),
    ) -> None:
        """`from_hooks` are the sessions whose hooks have just run, and `steps` the requests that wait."""
        tracker, profile, deadline = self.tracker, paths.profile(), time.monotonic() + patience_s
        profiles = list(
            {*own_profiles(), *rules.profiles, *(each.ref.profile for each in tracker.counters.values())}
        )
        listed = [client_at(each).registered() for each in sorted(profiles)]
        fingerprint = (rules.revision, names_in(paths.active_dir()), listed, day_of(now))
        if thorough := fingerprint != self._fingerprint or abs(now - self._looked_at) >= _LIVE_S:
            has_changed = fingerprint != self._fingerprint
            self._fingerprint, self._looked_at = fingerprint, now
            if has_changed or self._has_registry_moved_on():
                for ref in live_sessions(profiles):
                    tracker.include(ref, is_live=True)
        for step in steps:
            if not ((counter := tracker.counters.get(step.session_id)) and counter.is_alive):
                tracker.include(_ref_of(step), is_live=True)
        for name in {*from_hooks, *rules.sessions} - tracker.counters.keys():
            tracker.include(locate(name, profile))
        self._read(steps, now, patience_s, thorough)
        self._sweep(rules.counts_from(now), profiles, now)
        while self._uncounted:
            batch, self._uncounted = self._uncounted[:_BATCH], self._uncounted[_BATCH:]
            for found in batch:
                tracker.include(locate(*found))
            self._read(steps, now, patience_s, False)
            self._retire(rules, now, [*from_hooks, *(step.session_id for step in steps)])
            if time.monotonic() > deadline:
                break

    def _read(self, steps: Sequence[Step], now: float, patience_s: float, thorough: bool) -> None:
        self.tracker.refresh(now, patience_s, thorough)
        while self._parents.refresh(steps, now):
            self.tracker.refresh(now, patience_s, False)
        self._past.remove(self.tracker.counters)

    def _sweep(self, since: float | None, profiles: list[str], now: float) -> None:
        """Finds the sessions that have done anything since then, and are not counted."""
        if since is None:
            self._swept_at, self._uncounted, self._past = 0.0, [], PastSpend()
        elif since != self._swept_from or abs(now - self._swept_at) >= _SWEEP_S:
            self._swept_at, self._swept_from = now, since
            self._past.remove_before(since)
            self._uncounted = [
                (name, profile, transcript)
                for name, profile, transcript, written_at in self.tracker.others_since(since, profiles, now)
                if not self._past.has(name, written_at)
            ]

    def _has_registry_moved_on(self) -> bool:
        """Whether the registry may name a session that we do not know, as after a `/clear` with no hooks."""
        stamps = [
            counter.ref.client.registry_stamp(counter.ref.listing)
            for counter in self.tracker.counters.values()
            if counter.session and not counter.is_alive and counter.ref.pid
        ]
        return any(stamps) or not any(counter.is_alive for counter in self.tracker.counters.values())

    def settle(self, rules: Rules, now: float, from_hooks: Collection[str]) -> None:
        """Stores each session's spend, and forgets the families that have ended."""
        for counter in self.tracker.counters.values():
            if counter.session:
                counter.save()
        self._retire(rules, now, from_hooks)

    def _retire(self, rules: Rules, now: float, kept: Collection[str]) -> None:
        tree, kept = FamilyTree(self.tracker.groups), {*kept, *rules.sessions}
        for group in self.tracker.groups:
            if group.running:
                self._alive_at[group.id] = now
            elif abs(now - self._alive_at.get(group.id, 0)) > _SETTLES_S:
                self._alive_at.pop(group.id, None)
                for counter in group.counters:
                    counter.close()
        for family in tree.families():
            if not any(counter.session or counter.id in kept for counter in family.counters):
                for group in dict.fromkeys(tree.groups_of(counter.id for counter in family.counters)):
                    if self._swept_at:
                        self._past.add(group, tree.projects_of(group), _written_at(group))
                    self.tracker.forget(group)


def _written_at(group: SessionGroup) -> float:
    every = (path for each in group.counters for path in (each.ref.transcript, paths.journal(each.id)))
    return max(map(files.modified_at, every))


def _ref_of(step: Step) -> SessionRef:
    """A link can ask before any hook or the registry has told of its session."""
    transcript = client_at(step.profile).transcript_of(step.session_id)
    ref = SessionRef(step.session_id, step.profile, transcript, step.project, 0, step.since, step.since)
    return placed(ref) if ref.is_shared else replace(ref, pid=step.pid)
