"""The present state of all rules, for a command to show. It works without the keeper."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from ..config.prices import Prices
from ..config.reader import read_settings
from ..sessions.groups.family import FamilyTree
from ..sessions.spend.counter import SpendCounter
from ..state import presence
from .checks.budget import BudgetUse, budget_uses
from .checks.catalog import run_checks
from .enforceability import obstacle_of
from .hold_reason import HoldReason, group_title
from .outcomes import NOT_HOOKED
from .rules import Rules
from .saved_state import SavedState, held_clients, load_state
from .watched_sessions import WatchedSessions


class GuardStatus:
    def __init__(self, rules: Rules, also: Collection[str] = ()) -> None:
        """`also` are further sessions to count, which no rule names and which may have ended."""
        watched = WatchedSessions(Prices(read_settings().prices))
        self.rules = rules
        self.now = time.time()
        watched.refresh(rules, self.now, also)
        self.tracker, self.group_of = watched.tracker, watched.tracker.group_of
        self.tree, self._past_spend = FamilyTree(self.tracker.groups), watched.past_spend(rules, self.now)

    def _saved(self) -> SavedState:
        return replace(load_state(), past_spend=self._past_spend)

    @property
    def budget_uses(self) -> list[BudgetUse]:
        return budget_uses(self.rules, self.tracker.groups, self._saved(), self.now)

    @property
    def hold_reasons(self) -> list[HoldReason]:
        return run_checks(self.rules, self.tracker.groups, self.now, self._saved())

    def titles_of(self, clients: list[SpendCounter]) -> list[str]:
        """The names of their session groups, each once."""
        return list(dict.fromkeys(group_title(self.group_of(counter.id)) for counter in clients))

    def unheld(self) -> dict[str, str]:
        """Why sessions cannot be held, by session id. Covers those under a hold or a budget that acts."""
        counters = [counter for each in self.budget_uses if each.budget.acts for counter in each.running]
        counters += [counter for each in self.hold_reasons for counter in each.clients]
        found = {held.session: held.obstacle or NOT_HOOKED for held in held_clients() if held.passes}
        found |= {counter.id: why for counter in counters if (why := obstacle_of(counter))}
        if self.rules.need_gate and (why := presence.why_unguarded(presence.keeper_runs(), self.now)):
            found = {counter.id: why for counter in counters if not counter.ref.is_held(self.now)} | found
        return found
