"""The steps after a client is held: the C-c, the check of the outcome, and SIGTERM."""

import threading
import time
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from ..alerts.budgets import send_budget_alert
from ..config.errors import CockpitError
from ..sessions.detail.records import MAIN
from ..sessions.groups.members import AT_WORK, Member
from ..sessions.spend.counter import SpendCounter
from ..state import files, steps
from ..state.holds import Waiter
from ..state.journal import AGENT_START, TOOL_START, TOOLS_END, TURN_END
from ..system.process import ClientProcess
from ..system.threads import in_thread
from ..text.ids import short_id
from ..tmux.interrupt import interrupt, prepare_interrupt
from . import audit_log
from .enforceability import hold_obstacle_of, hook_obstacle_of
from .hold_reason import HoldReason
from .outcomes import SPENDING, goes_on, outcome_of
from .saved_state import HeldClient
from .suspension import can_suspend

_HOOKS_ARRIVE_S = 0.3  # A turn that ended just before the hold may not be in the journal yet.
# The time that a client takes to load the gate. An earlier C-c could start a queued message unheld.
_GATE_LOADS_S = 1.2
_KEYS_APART_S = 3.0  # Two C-c close together would end the client.
_NO_KEY_AGAIN_S = 30.0
_SETTLES_S = 0.8
_REQUEST = ""  # In place of an event, for a request that the link holds.
CHECKED_WITHIN_S = 4.0


def is_in_turn(counter: SpendCounter, waiters: list[Waiter]) -> bool:
    """Whether the main conversation is in a turn. If not, C-c would erase a draft or remove teammates."""
    session = counter.session
    if session is None or session.watcher.keeper.status == "waiting":  # A dialog takes no notice of C-c.
        return False
    events = {each.event for each in waiters if each.pid == counter.ref.key and each.agent_id == MAIN}
    if events - {AGENT_START}:
        return bool(events & {TOOL_START, TOOLS_END, TURN_END, _REQUEST})
    return session.is_working and not session.watcher.keeper.is_idle


class Escalation(Struct):
    _held: HeldClient
    counter: SpendCounter
    _save_state: Callable[[], bool]
    _sending: threading.Thread | None = None

    def note_start(self, members: list[Member], now: float) -> None:
        held = self._held
        held.obstacle = hold_obstacle_of(self.counter, now)
        held.passes = bool(held.obstacle)
        held.at_work = [member.key for member in members if member.status in AT_WORK]
        held.requests = {member.key: member.tally.requests for member in members}
        process = self.counter.session and self.counter.session.watcher.process
        if process and hook_obstacle_of(self.counter) and can_suspend(self.counter):
            held.is_suspended = True
            if self._save_state():  # Or no later keeper would let it go on.
                process.suspend()

    def is_key_due(self, reasons: list[HoldReason], waiters: list[Waiter], now: float) -> bool:
        held, session = self._held, self.counter.session
        if any(each.action in ("kill", "terminate") and each.rule_id not in held.served for each in reasons):
            return True
        # A client that the gate cannot hold needs another C-c if it has worked since its last.
        may_interrupt = {each.action for each in reasons if each.interrupts_without_gate} & {"pause", "kill"}
        if not (held.passes and may_interrupt and session) or any(each.pid == held.pid for each in waiters):
            return False
        if held.no_key and abs(now - held.acted_at) < _NO_KEY_AGAIN_S:
            return False
        since = max(
            held.keyed_at and held.keyed_at + _SETTLES_S,
            0 if held.obstacle else held.since + CHECKED_WITHIN_S,
        )
        return session.transcripts.main.last_at > since and is_in_turn(self.counter, waiters)

    def send_key(self, reasons: list[HoldReason], waiters: list[Waiter], now: float) -> None:
        """Sends one C-c for each rule that asks. That is saved first, so a new keeper sends no second."""
        held, counter = self._held, self.counter
        held.outcomes = None
        prepare_interrupt()  # The import overlaps the wait for late hooks.
        has_gate = steps.has_link(held.pid) or any(waiter.pid == held.pid for waiter in waiters)
        gate_age_s = abs(now - max(map(files.modified_at, counter.ref.client.setup("").files()), default=0))
        if abs(now - held.since) < _HOOKS_ARRIVE_S or abs(now - held.keyed_at) < _KEYS_APART_S:
            return
        if not has_gate and gate_age_s < _GATE_LOADS_S and abs(now - held.since) < 2 * _GATE_LOADS_S:
            return
        held.served += [each.rule_id for each in reasons if each.rule_id not in held.served]
        held.acted_at, held.no_key = now, ""
        session = counter.session
        process = session and session.watcher.process
        if session and process and (job_id := session.watcher.entry.job_id):
            if session.is_working or session.activity.agents or any(each.pid == held.pid for each in waiters):
                self._sending = in_thread("budget", partial(self._stop_job, job_id, process))
            return
        if not (session and process and is_in_turn(counter, waiters)):
            return
        # A teammate in a pane reports as unattended too. Any other unattended client only inherited its pane.
        is_unattended = not (counter.ref.attended or session.watcher.teammate)
        is_shared = counter.ref.is_shared
        if counter.ref.client.is_one_shot(process) or (is_unattended and session.place()[0]):
            held.no_key = f"no key: {'a run with no screen' if is_shared else '`claude -p`'} would exit"
            return
        if session.watcher.entry.is_guessed:
            held.no_key = "no key: it is not sure which pane shows it. Give the session a name of its own"
            return
        before, held.keyed_at = held.keyed_at, now
        if not self._save_state():
            held.keyed_at, held.no_key = before, "no key: the guard could not write that it sent one"
            return

        def send() -> None:
            variable, pane = session.place()
            if problem := interrupt(counter.ref.client, process, variable, pane):
                held.keyed_at, held.no_key = before, problem
            audit_log.record(
                "interrupt", held.reason, problem or f"sent one C-c to pane {pane}", [counter.id]
            )

        self._sending = in_thread("budget", send)  # A tmux that hangs delays no hold.

    def _stop_job(self, job_id: str, process: ClientProcess) -> None:
        """A background session has no pane for a C-c."""
        held, ref = self._held, self.counter.ref
        held.is_job, held.resume_command = (
            True,
            ref.client.shell_command(*ref.client.attach_arguments(job_id)),
        )
        try:
            ref.client.stop_job(job_id, process)
            outcome = f"stopped its background job. To go on: {held.release}, then {held.resume_command}"
        except CockpitError as error:
            held.no_key = outcome = str(error)
            held.resume_command = ""
        held.outcomes, held.acted_at = None, time.time()
        audit_log.record("interrupt" if held.no_key else "terminate", held.reason, outcome, [self.counter.id])

    def check(self, members: list[Member], terminates: bool, now: float) -> None:
        held, counter, age_s = self._held, self.counter, abs(now - self._held.acted_at)
        is_sending = self._sending and self._sending.is_alive()
        if age_s < _SETTLES_S or (is_sending and age_s < CHECKED_WITHIN_S):
            return
        obstacle = held.obstacle = hold_obstacle_of(counter, now) if counter.is_alive else ""
        is_unsettled = any(member.status == "working" for member in members)
        if is_unsettled and age_s < CHECKED_WITHIN_S:
            return
        outcomes = [found for member in members if (found := outcome_of(member, held, obstacle))]
        spending = [outcome for outcome in outcomes if outcome.result == SPENDING]
        before, held.outcomes = held.outcomes, outcomes
        if before is None or spending != [outcome for outcome in before if outcome.result == SPENDING]:
            audit_log.record("check", held.reason, "; ".join(map(str, outcomes)), [counter.id])
            if spending and counter.session:
                send_budget_alert(
                    f"{short_id(counter.id)} {spending[0]}", [counter.session], on_desktop=False
                )
        held.passes = bool(obstacle) or any(goes_on(member, held) for member in members)
        if terminates and spending and held.passes and not held.resume_command:
            self._terminate(now)

    def _terminate(self, now: float) -> None:
        """A shared session would go on without the process that shows it."""
        held, session = self._held, self.counter.session
        if (
            session
            and session.watcher.process
            and not (self.counter.ref.is_shared and self.counter.ref.attended)
        ):
            ref, held.outcomes, held.acted_at = self.counter.ref, None, now
            held.resume_command = ref.client.resume_command(ref.id, self.counter.account.project)
            outcome = f"sent SIGTERM. To go on: {held.resume_command}"
            send_budget_alert(outcome, [session], on_desktop=False)
            audit_log.record("terminate", held.reason, outcome, [self.counter.id])
            session.watcher.process.terminate()
