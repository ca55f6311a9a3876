"""Whether a budget can see what a client spends, and whether the gate can hold that client."""

import os
import time
from typing import TYPE_CHECKING

from msgspec import Struct

from ..clients.catalog import usual_client
from ..clients.client import Client
from ..config import paths
from ..sessions.spend.counter import SpendCounter
from ..state import holds, presence, steps
from ..system.process import ClientProcess
from ..text.clean import summary
from ..text.ids import short_id
from .suspension import can_suspend

if TYPE_CHECKING:
    from .checks.budget import BudgetUse

_AGAIN_S, _LOOKS_PER_S = 3.0, 5
_BLIND_CHILD = "a session that it started reports no spend"


def _obstacle(client: Client, project: str, process: ClientProcess | None) -> str:
    """Why a session cannot be held; empty if it can."""
    is_gone = not os.path.exists(f"{paths.launchers_dir()}/gate.py")
    return client.setup(project, process).hold_obstacle() or (
        "the script that holds agents is gone" if is_gone else holds.why_unwritable()
    )


def obstacle_here() -> str:
    """For a session that is started in this folder, with this environment."""
    found = _obstacle(usual_client(), os.getcwd(), None)
    return found or presence.why_unguarded(presence.keeper_runs(), time.time())


def obstacle_of(counter: SpendCounter) -> str:
    """Why nothing can hold the session, not even suspending it."""
    return "" if (found := hook_obstacle_of(counter)) and can_suspend(counter) else found


def hook_obstacle_of(counter: SpendCounter) -> str:
    """Why neither the link nor the gate can hold the session."""
    if steps.has_link(counter.ref.key) and os.path.exists(f"{paths.launchers_dir()}/step.py"):
        return holds.why_unwritable()
    process = counter.session and counter.session.watcher.process
    return (
        _obstacle(counter.ref.client, counter.account.project, process)
        if process or counter.ref.is_shared
        else "its process is not known"
    )


def blind_spot_of(counter: SpendCounter) -> str:
    """Why no budget sees what the session spends; empty if budgets do see it."""
    process = counter.session and counter.session.watcher.process
    if process and counter.ref.client.keeps_no_transcript(process) and not steps.has_link(counter.ref.pid):
        return (
            f"session {summary(short_id(counter.id))} was started with --no-session-persistence and "
            "reports no spend, so no budget counts it. `cockpit pause` still holds it"
        )
    return ""


def without_link(session_ids: list[str]) -> str:
    names = ", ".join(summary(short_id(name)) for name in session_ids)
    return f"Until it is restarted, a session without our plugin is held only once past a budget: {names}"


def hold_obstacle_of(counter: SpendCounter, now: float) -> str:
    """Why a client whose flag should be set by now is not held; empty if it is held."""
    unflagged = "" if counter.ref.is_held(now) else f"no flag could be written in {paths.holds_dir()}"
    return obstacle_of(counter) or unflagged


class Obstacles(Struct):
    """Why live sessions under a budget cannot be held. Each is checked again every few seconds."""

    by_session: dict[str, str] = {}
    _revision: str = ""
    _looked_at: float = 0.0

    def refresh(self, revision: str, budget_uses: "list[BudgetUse]", now: float) -> None:
        known = self.by_session
        again_s = max(_AGAIN_S, len(known) / _LOOKS_PER_S)
        if revision != self._revision or abs(now - self._looked_at) > again_s:
            known, self._revision, self._looked_at = {}, revision, now
        counters = {
            counter.id: counter for each in budget_uses if each.budget.acts for counter in each.running
        }
        self.by_session = {
            name: known[name] if name in known else obstacle_of(counter) for name, counter in counters.items()
        }
        for family in (each.running for use in budget_uses if use.is_ceiling for each in use.groups):
            if family[1:] and any(map(blind_spot_of, family)):
                self.by_session |= {each.id: self.by_session[each.id] or _BLIND_CHILD for each in family}
