"""What has been chosen on the setup screen. Nothing is stored until it ends."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass

from ...budget.amounts import parse_points, parse_usd
from ...budget.orders import Action, Budget, Orders
from ...budget.standings import Standing
from ...config.errors import CockpitError
from ...config.options import OPTIONS, Option
from ...config.settings import PRIORITY, ROW_BREAK, Settings
from ...state.slow import Gauge


@dataclass(eq=False)
class PillChoice:
    name: str
    is_on: bool


@dataclass
class BudgetChoice:
    scope: Budget  # Its amount means nothing.
    before: Budget | None
    typed: str
    action: Action

    def wanted(self) -> Budget | None:
        """Raises CockpitError while the amount is none."""
        if not self.typed:
            return None
        scope = self.scope
        amount = (parse_points if scope.scope == "limit" else parse_usd)(self.typed)
        notify = bool(self.before and self.before.notify)
        return Budget(scope.scope, amount, self.action, notify, window=scope.window)

    @property
    def problem(self) -> str:
        try:
            self.wanted()
        except CockpitError:
            return "a share from 1 to 100" if self.scope.scope == "limit" else "dollars, such as 10 or 10.50"
        return ""

    @property
    def has_changed(self) -> bool:
        old, new = (each and (each.amount, each.action) for each in (self.before, self.wanted()))
        return old != new


def _budget(scope: Budget, orders: Orders) -> BudgetChoice:
    before = next((each for each in orders.budgets if each.has_scope_of(scope)), None)
    if before:
        return BudgetChoice(scope, before, f"{before.amount:.12g}", before.action)
    return BudgetChoice(scope, None, "", "pause")


class Choices:
    def __init__(self, settings: Settings, orders: Orders, place: str, installs: Mapping[str, str]) -> None:
        self.installs = installs  # By place: what installing there would do.
        self.settings, self._before = copy.copy(settings), settings
        self.place = place  # user, project or nowhere
        shown = settings.statusline_pills
        self.pills = [PillChoice(name, True) for name in shown]
        self.pills += [PillChoice(name, False) for name in PRIORITY if name not in shown]
        self.pills.append(PillChoice(ROW_BREAK, False))
        scopes = (Budget("each", 1), Budget("daily", 1), Budget("limit", 1, window="5h"))
        self.budgets = [_budget(scope, orders) for scope in scopes]

    def toggle(self, pill: PillChoice) -> None:
        pill.is_on = not pill.is_on
        self._show_pills()

    def move(self, index: int, step: int) -> int:
        """Returns the pill's new place."""
        place = max(0, min(len(self.pills) - 1, index + step))
        self.pills.insert(place, self.pills.pop(index))
        self._show_pills()
        return place

    def _show_pills(self) -> None:
        self.settings.statusline_pills = [pill.name for pill in self.pills if pill.is_on]

    def toggle_alert(self, kind: str) -> None:
        kinds = self.settings.alerts_kinds
        self.settings.alerts_kinds = (
            [each for each in kinds if each != kind] if kind in kinds else [*kinds, kind]
        )

    def gauge(self, row: int) -> Gauge | None:
        """For the preview: the budget of that field, four fifths spent."""
        choice = self.budgets[row // 2]
        if choice.problem or not (budget := choice.wanted()):
            return None
        return Standing(budget, "", budget.amount * 0.82, []).gauge()

    def changed_settings(self) -> dict[Option, object]:
        changed = {
            option: _value(self.settings, option)
            for option in OPTIONS.values()
            if _value(self.settings, option) != _value(self._before, option)
        }
        if set(self.settings.alerts_kinds) == set(self._before.alerts_kinds):
            changed.pop(OPTIONS["alerts.kinds"], None)
        return changed


def _value(settings: Settings, option: Option) -> object:
    value = getattr(settings, option.attribute, "")
    return list(value) if isinstance(option.default, list) else value
