"""The guard enforces the rules. While any rule exists, the keeper runs a round several times a second."""

from collections.abc import Collection
from contextlib import suppress

from ..alerts.budgets import send_budget_alert
from ..config import paths
from ..config.errors import CockpitError
from ..config.prices import Prices
from ..sessions.groups.members import Member, MemberList
from ..sessions.spend.counter import SpendCounter
from ..state import files, holds, steps
from ..state.gauge import Gauge
from ..state.log import log
from . import audit_log
from .ceiling import Ceiling
from .checks.budget import BudgetUse, budget_uses
from .checks.catalog import run_checks
from .enforceability import Obstacles
from .escalation import Escalation
from .gate_flags import GateFlags
from .hold_reason import HoldReason
from .notices import Notices
from .rules import Rules, keep_last_good, rules_in_force
from .saved_state import HeldClient, StateFile
from .suspension import let_go
from .warnings import warn
from .watched_sessions import WatchedSessions

_READ_S = 0.1  # The time that one round may spend on reading the agents of each session.
_SETTLE_S = 1.0


class Guard:
    def __init__(self, prices: Prices) -> None:
        self._watched, self._flags, self._state_file = WatchedSessions(prices), GateFlags(), StateFile()
        self.prices, self._saved = prices, self._state_file.saved
        self._ceiling, self._notices = Ceiling(self._watched, prices), Notices()
        self._rules: Rules | None = None
        self._stamp: object = ()
        self._damage, self._obstacles = "", Obstacles()
        self._escalations: dict[str, Escalation] = {}
        self._settled_at = 0.0
        self.is_busy = False  # A session may be spending, or a hold is still being checked.
        self.has_sessions = False

    @property
    def is_done(self) -> bool:
        """Whether the last rule is gone and every hold is released."""
        return self._stamp is None and not self._saved.held_clients

    def gauge_of(self, session_id: str) -> Gauge | None:
        gauge = self._saved.gauge_of(session_id)
        if self._damage:
            gauge = gauge or Gauge()
            gauge.is_damaged = True
            if self._rules is None and not gauge.is_held:
                gauge.obstacle = "budgets.json is damaged"
        return gauge

    def _read_rules(self) -> Rules | None:
        """The rules in force. While their file is damaged, those are the last good rules."""
        if (stamp := files.stamp(paths.budgets_file())) != self._stamp:
            self._stamp, (rules, self._damage) = stamp, rules_in_force()
            self._rules = rules or self._rules
            if self._damage:
                log("budget", self._damage)
            elif rules:
                with suppress(CockpitError, OSError):  # The file may have been edited by hand.
                    keep_last_good(rules)
        return self._rules

    def round(self, from_hooks: Collection[str], now: float) -> None:
        if (rules := self._read_rules()) is None:
            self.has_sessions = bool(holds.flag_names())
            return
        tracker, saved, ceiling = self._watched.tracker, self._saved, self._ceiling
        ceiling.notes.catch_up(now)
        self._watched.refresh(rules, now, from_hooks, _READ_S, [note.step for note in ceiling.notes.waiting])
        sessions = [counter.session for counter in tracker.counters.values() if counter.session]
        is_read, saved.past_spend = self._watched.is_read, self._watched.past_spend(rules, now)
        ceiling.estimate(saved.next_requests, now)
        uses = budget_uses(rules, tracker.groups, saved, now)
        reasons = run_checks(rules, tracker.groups, now, saved)
        ceiling.admit(uses, reasons, now)
        unfit = {counter.id for use in uses for group, _ in use.unfit for counter in group.running}
        saved.next_requests = {name: each for name, each in saved.next_requests.items() if name in unfit}
        waiting = [note.step for note in ceiling.notes.waiting]
        self._flags.set(reasons, waiting, may_release=is_read)
        self._obstacles.refresh(rules.revision, uses, now)
        obstacles = self._obstacles.by_session
        if is_read:
            warn(uses, saved.warned, rules, obstacles)
        self._hold(reasons, is_read, now)
        gauges = _gauges(uses, reasons, saved.held_clients, obstacles)
        for name in ceiling.queued & gauges.keys():
            gauges[name].is_queued = True
        saved.gauges = {name: vars(gauge) for name, gauge in gauges.items()}
        saved.used = {use.budget.id: use.used or 0 for use in uses if use.budget.is_periodic}
        ruled = [counter for use in uses if use.budget.acts for counter in use.running]
        by_pid = {tracker.counters[name].ref.key: gauge for name, gauge in gauges.items()}
        by_pid |= {step.pid: gauges[step.session_id] for step in waiting if step.session_id in gauges}
        self._notices.set(by_pid, {counter.ref.key for counter in ruled}, rules.revision)
        saved.revision = rules.revision if is_read else saved.revision
        self._state_file.save()
        if abs(now - self._settled_at) >= _SETTLE_S:
            self._settled_at = now
            self._watched.settle(rules, now, from_hooks)
        live = [session for session in sessions if session.alive]
        clients = saved.held_clients.values()
        held = {each.session for each in clients if each.outcomes is not None and not each.passes}
        self.has_sessions = bool(live or clients) or rules.await_sessions
        self.is_busy = (
            not is_read
            or bool(ceiling.notes.reserved)
            or len(held) < len(clients)
            or any((each.is_working or each.activity.agents) and each.id not in held for each in live)
        )

    def _hold(self, reasons: list[HoldReason], may_release: bool, now: float) -> None:
        held_clients, by_client = self._saved.held_clients, dict[str, tuple[SpendCounter, list[HoldReason]]]()
        for hold_reason in reasons:
            for counter in hold_reason.clients:
                by_client.setdefault(_client_key(counter), (counter, []))[1].append(hold_reason)
        if not by_client and not held_clients:
            return
        tracker, waiters, by_group = self._watched.tracker, holds.waiters(now), dict[str, list[Member]]()

        def members_of(counter: SpendCounter) -> list[Member]:
            group = tracker.group_of(counter.id)
            if group.id not in by_group:
                by_group[group.id] = MemberList(tracker, group, waiters).members
            members = by_group[group.id]
            own = [each for each in members if each.counter and each.counter.ref.key == counter.ref.key]
            named = [each.hold.agent_ids for each in by_client.get(_client_key(counter), (counter, []))[1]]
            return [
                each for each in own if not named or any(ids is None or each.agent_id in ids for ids in named)
            ]

        for key, (counter, own) in by_client.items():
            is_new = key not in held_clients
            held = held_clients.setdefault(key, HeldClient(counter.id, counter.ref.key, now, acted_at=now))
            held.session, held.reason, held.release = counter.id, own[0].reason, own[0].release
            escalation = self._escalations.setdefault(key, Escalation(held, counter, self._state_file.save))
            escalation.counter = counter
            if is_new:
                escalation.note_start(members_of(counter), now)
                outcome = f"not held: {held.obstacle}" if held.passes else "held at its next step"
                audit_log.record("hold", held.reason, f"{outcome}. To go on: {held.release}", [counter.id])
                if own[0].alerts and counter.session:
                    text = f"{own[0].brief}. To go on: {held.release}"
                    send_budget_alert(text, [counter.session], on_desktop=False, rings=False)
            if escalation.is_key_due(own, waiters, now):
                escalation.send_key(own, waiters, now)
            elif held.outcomes is None or abs(now - self._settled_at) >= _SETTLE_S:
                escalation.check(members_of(counter), any(each.action == "terminate" for each in own), now)
        for key in held_clients.keys() - by_client.keys() if may_release else ():
            held, escalation = held_clients[key], self._escalations.get(key)
            if escalation and held.resume_command and escalation.counter.id in tracker.counters:
                if held.outcomes is None:  # The command that set the rule is waiting for the outcome.
                    escalation.check(members_of(escalation.counter), False, now)
                if abs(now - held.acted_at) < 3 * _SETTLE_S:
                    continue
            if escalation and escalation.counter.is_alive:
                audit_log.record("release", "nothing holds it any more", "it goes on", [held.session])
            let_go(held)
            del held_clients[key]
            self._escalations.pop(key, None)


def _client_key(counter: SpendCounter) -> str:
    return str(counter.ref.key or counter.id)


def _gauges(
    uses: list[BudgetUse],
    reasons: list[HoldReason],
    held_clients: dict[str, HeldClient],
    obstacles: dict[str, str],
) -> dict[str, Gauge]:
    """What each live session's pill shows: its hold, or else the budget that is nearest to being spent."""
    nearest = sorted((each for each in uses if each.used is not None), key=lambda each: each.percent)
    gauges = {counter.id: use.gauge() for use in nearest for counter in use.running}
    for name in filter(obstacles.get, obstacles):
        gauges.setdefault(name, Gauge()).obstacle = obstacles[name]
    for hold_reason in reversed(reasons):
        for counter in hold_reason.clients:
            gauge = gauges.setdefault(counter.id, Gauge())
            gauge.reason, gauge.release = hold_reason.brief, hold_reason.release
            gauge.typed = hold_reason.typed if steps.has_link(counter.ref.pid) else ""
            held = held_clients[_client_key(counter)]
            gauge.passes, gauge.held_at, gauge.obstacle = held.passes, held.since, held.obstacle
    return gauges
