"""Every check: a function that yields a `HoldReason` for whatever must be held now, and acts on nothing.

A hold lasts for as long as its check yields it. `saved` is what the guard remembers across a restart.
"""

from ...sessions.groups.group import SessionGroup
from ..hold_reason import HoldReason
from ..rules import Rules
from ..saved_state import SavedState
from . import budget, loop, pause

# A session that is held for several reasons shows the first. Budgets come before pauses, because
# `cockpit resume` would not release a session that is also over its budget.
CHECKS = [budget.check, pause.check, loop.check]


def run_checks(rules: Rules, groups: list[SessionGroup], now: float, saved: SavedState) -> list[HoldReason]:
    return [reason for check in CHECKS for reason in check(rules, groups, now, saved)]
