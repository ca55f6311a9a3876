"""What a check tells the guard: which clients to hold, why, and how the user releases them."""

import shlex
import time
from dataclasses import dataclass, field

from ..sessions.groups.group import SessionGroup
from ..sessions.spend.counter import SpendCounter
from ..state.holds import Hold
from ..state.steps import Step
from ..text.clean import summary
from ..text.ids import short_id
from .rules import Action


@dataclass
class HoldReason:
    rule_id: str  # With the action `kill` or `terminate`, a client gets one C-c for each id.
    action: Action
    reason: str
    brief: str  # The reason, short enough for a pill.
    release: str  # The command that ends the hold.
    clients: list[SpendCounter]
    typed: str = ""  # The same as `release`, for the prompt of a client that has the link.
    hold: Hold = field(default_factory=Hold)  # What the gate's flag says about the hold's end and scope.
    holds_new_sessions: bool = False  # Also holds a client that starts later, before the keeper knows of it.
    interrupts_without_gate: bool = False  # A client that the gate cannot hold gets a C-c in every turn.
    alerts: bool = False  # The user gets an alert when the hold begins. A budget has its own warnings.

    @property
    def is_in_force(self) -> bool:
        return bool(self.clients) or self.holds_new_sessions

    def holds(self, step: Step) -> bool:
        is_named = any(
            counter.ref.key == step.pid or counter.id == step.session_id for counter in self.clients
        )
        return (is_named or self.holds_new_sessions) and self.hold.applies(
            step.pid, step.profile, time.time(), step.agent_id
        )


def session_flag(session_id: str) -> str:
    return f"--session {shlex.quote(summary(short_id(session_id)))}"


def group_title(group: SessionGroup) -> str:
    lead = group.lead
    return summary(f"{lead.account.project.rstrip('/').rpartition('/')[2][:40]} {short_id(lead.id)}")
