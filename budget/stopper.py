"""Takes a client that is held through the rest of its order: the key, the check, and SIGTERM."""

import threading
from collections.abc import Callable

from ..alerts.budgets import tell
from ..model.meter import Meter
from ..model.records import MAIN
from ..model.resuming import resume_command
from ..model.roster import AT_WORK, Member
from ..sources.client_settings import user_file
from ..state import files
from ..state.holds import Waiter
from ..tmux.interrupt import interrupt
from . import actions
from .memory import Stop
from .outcomes import SPENDING, goes_on, outcome_of
from .reach import hold_obstacle_of
from .standings import Cause

_HOOKS_ARRIVE_S = 0.3  # A turn that ended just before the hold may not be in the journal yet.
_GATE_LOADS_S = 1.2  # After the settings changed. A key before that could start a queued message unheld.
_KEYS_APART_S = 3.0  # Two C-c close together would end the client.
_NO_KEY_AGAIN_S = 30.0
_SETTLES_S = 0.8
CHECKED_WITHIN_S = 4.0


def is_in_turn(meter: Meter, waiters: list[Waiter]) -> bool:
    """Of its own conversation. To one that is not, C-c would erase a draft or remove the teammates."""
    session = meter.session
    if session is None or session.cached.slow.status == "waiting":  # A dialog takes no notice of C-c.
        return False
    events = {each.event for each in waiters if each.pid == meter.known.pid and each.agent_id == MAIN}
    if events - {"SubagentStart"}:
        return bool(events & {"PreToolUse", "PostToolBatch", "Stop"})
    return session.is_working and not session.cached.slow.is_idle


class Stopper:
    def __init__(self, stop: Stop, meter: Meter, remember: Callable[[], bool]) -> None:
        self._stop, self.meter, self._remember = stop, meter, remember
        self._sending: threading.Thread | None = None

    def note_start(self, members: list[Member], now: float) -> None:
        self._stop.obstacle = hold_obstacle_of(self.meter, now)
        self._stop.passes = bool(self._stop.obstacle)
        self._stop.at_work = [member.key for member in members if member.status in AT_WORK]
        self._stop.requests = {member.key: member.tally.requests for member in members}

    def is_key_due(self, causes: list[Cause], waiters: list[Waiter], now: float) -> bool:
        served = self._stop.served
        is_ordered = any(
            each.action in ("kill", "terminate") and each.order_id not in served for each in causes
        )
        return is_ordered or self._falls_back_on_key(causes, waiters, now)

    def _falls_back_on_key(self, causes: list[Cause], waiters: list[Waiter], now: float) -> bool:
        """A spent budget that no gate holds ends each turn with a key, if it has moved since the last."""
        stop, session = self._stop, self.meter.session
        is_for_budget = {each.action for each in causes if not each.is_pause} & {"pause", "kill"}
        if not (stop.passes and is_for_budget and session) or any(each.pid == stop.pid for each in waiters):
            return False
        if stop.no_key and abs(now - stop.acted_at) < _NO_KEY_AGAIN_S:
            return False
        since = max(
            stop.keyed_at and stop.keyed_at + _SETTLES_S,
            0 if stop.obstacle else stop.since + CHECKED_WITHIN_S,
        )
        return session.transcripts.main.last_at > since and is_in_turn(self.meter, waiters)

    def send_key(self, causes: list[Cause], waiters: list[Waiter], now: float) -> None:
        """Once for each order to kill, whatever becomes of the keeper."""
        stop, meter = self._stop, self.meter
        stop.outcomes = None
        has_gate = any(waiter.pid == stop.pid for waiter in waiters)
        gate_age_s = abs(now - files.modified_at(user_file(meter.known.profile)))
        if abs(now - stop.since) < _HOOKS_ARRIVE_S or abs(now - stop.keyed_at) < _KEYS_APART_S:
            return
        if not has_gate and gate_age_s < _GATE_LOADS_S and abs(now - stop.since) < 2 * _GATE_LOADS_S:
            return
        stop.served += [each.order_id for each in causes if each.order_id not in stop.served]
        stop.acted_at, stop.no_key = now, ""
        session = meter.session
        process = session and session.cached.process
        if not (session and process and is_in_turn(meter, waiters)):
            return
        # A teammate in a pane calls itself unattended too. Any other such client only inherited its pane.
        is_unattended = not (meter.known.attended or process.option("--agent-id"))
        if process.has("-p", "--print") or (is_unattended and session.place()[0]):
            stop.no_key = "no key: `claude -p` would exit"
            return
        before, stop.keyed_at = stop.keyed_at, now
        if not self._remember():
            stop.keyed_at, stop.no_key = before, "no key: the guard could not write that it sent one"
            return

        def send() -> None:
            variable, pane = session.place()
            if problem := interrupt(process, variable, pane):
                stop.keyed_at, stop.no_key = before, problem
            actions.record("interrupt", stop.reason, problem or f"sent one C-c to pane {pane}", [meter.id])

        self._sending = threading.Thread(target=send, daemon=True)  # A tmux that hangs delays no hold.
        self._sending.start()

    def check(self, members: list[Member], terminates: bool, now: float) -> None:
        stop, meter, age_s = self._stop, self.meter, abs(now - self._stop.acted_at)
        is_sending = self._sending and self._sending.is_alive()
        if age_s < _SETTLES_S or (is_sending and age_s < CHECKED_WITHIN_S):
            return
        obstacle = stop.obstacle = hold_obstacle_of(meter, now) if meter.is_alive else ""
        is_unsettled = any(member.status == "working" for member in members)
        if is_unsettled and age_s < CHECKED_WITHIN_S:
            return
        outcomes = [found for member in members if (found := outcome_of(member, stop, obstacle))]
        spending = [outcome for outcome in outcomes if outcome.result == SPENDING]
        before, stop.outcomes = stop.outcomes, outcomes
        if before is None or spending != [outcome for outcome in before if outcome.result == SPENDING]:
            actions.record("check", stop.reason, "; ".join(map(str, outcomes)), [meter.id])
            if spending and meter.session:
                tell(f"{meter.id[:8]} {spending[0]}", [meter.session], on_desktop=False)
        stop.passes = bool(obstacle) or any(goes_on(member, stop) for member in members)
        if terminates and spending and stop.passes and not stop.resume_command:
            self._terminate(now)

    def _terminate(self, now: float) -> None:
        stop, session = self._stop, self.meter.session
        if session and session.cached.process:
            known, stop.outcomes, stop.acted_at = self.meter.known, None, now
            stop.resume_command = resume_command(known.id, known.profile, self.meter.account.project)
            outcome = f"sent SIGTERM. To go on: {stop.resume_command}"
            tell(outcome, [session], on_desktop=False)
            actions.record("terminate", stop.reason, outcome, [self.meter.id])
            session.cached.process.terminate()
