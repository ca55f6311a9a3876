"""What has been chosen on the setup screen. Nothing is stored until it ends."""

import copy
from collections.abc import Collection, Mapping

from msgspec import Struct

from ...config.errors import CockpitError
from ...config.features import PRIORITY, ROW_BREAK
from ...config.options import OPTIONS, Option, own_pill_option, spelling
from ...config.settings import Settings
from ...guard.amounts import parse_points, parse_usd
from ...guard.checks.budget import BudgetUse
from ...guard.rules import Action, Budget, Rules
from ...state.gauge import Gauge


class PillChoice(Struct, eq=False):
    name: str
    is_on: bool


class OwnPill(Struct):
    """A new pill of the user's."""

    taken: Collection[str]
    name: str = ""
    run: str = ""
    interval_s: float = Settings.command_interval_s

    @property
    def key(self) -> str:
        return spelling(self.name)

    @property
    def name_problem(self) -> str:
        try:
            if self.name or self.run:
                own_pill_option(self.name)
        except CockpitError as error:
            return str(error).rpartition(": ")[2]
        return "one of your pills has that name" * (self.key in self.taken)

    @property
    def run_problem(self) -> str:
        return "type its command, or clear the name" * bool(self.name and not self.run.strip())


class BudgetChoice(Struct):
    scope: Budget  # Only its scope counts, and not its amount.
    before: Budget | None
    typed: str
    action: Action

    def wanted(self) -> Budget | None:
        """The budget as chosen, or None for no budget. Raises CockpitError if the amount is not valid."""
        if not self.typed:
            return None
        scope = self.scope
        amount = (parse_points if scope.scope == "limit" else parse_usd)(self.typed)
        notify = bool(self.before and self.before.notify)
        spared = list(self.before.spared) if self.before else []
        return Budget(scope.scope, amount, self.action, notify, window=scope.window, spared=spared)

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


def _budget(scope: Budget, rules: Rules) -> BudgetChoice:
    for before in rules.budgets:
        if before.has_scope_of(scope):
            return BudgetChoice(scope, before, f"{before.amount:.12g}", before.action)
    return BudgetChoice(scope, None, "", "pause")


class TmuxChoice(Struct):
    """Which of our parts tmux.conf is to set up."""

    saved: set[str] = set()
    wanted: set[str] = set()
    offered: list[str] = []  # Not those that the user has set up by hand.

    def toggle(self, part: str) -> None:
        self.wanted ^= {part}


class Choices:
    def __init__(
        self, settings: Settings, rules: Rules, place: str, installs: Mapping[str, str], tmux: TmuxChoice
    ) -> None:
        self.tmux = tmux
        self.installs = installs  # By place: what installing there would do.
        self.settings, self._before = copy.copy(settings), settings
        self.place = place  # user, project or nowhere
        shown = self._names = list(settings.statusline_pills)
        self.pills = [PillChoice(name, True) for name in shown]
        self.pills += [PillChoice(name, False) for name in PRIORITY if name not in shown]
        after = [each.name for each in self.pills].index("command") + 1
        self.pills[after:after] = [
            PillChoice(name, "command" in shown) for name in settings.pills if name not in shown
        ]
        for pill in self.pills:
            pill.is_on &= bool(settings.pills.get(pill.name, {}).get("shown", True))
        self.own = OwnPill(list(settings.pills))
        self.pills.append(PillChoice(ROW_BREAK, False))
        scopes = (Budget("each", 1), Budget("daily", 1), Budget("limit", 1, window="5h"))
        self.budgets = [_budget(scope, rules) for scope in scopes]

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
        self._names = [pill.name for pill in self.pills if pill.is_on]
        self.show_own_pills()

    def show_own_pills(self) -> None:
        """One that is switched off keeps its command."""
        names, pills, own = self._names, dict(self._before.pills), self.own
        for pill in self.pills:
            if (before := pills.get(pill.name)) and (pill.is_on or "command" in names):
                rest = {key: value for key, value in before.items() if key != "shown"}
                pills[pill.name] = rest if pill.is_on else rest | {"shown": False}
        if own.name and not own.name_problem and not own.run_problem:
            pills[own.key] = {"run": own.run.strip(), "interval_s": own.interval_s}
            names = names if "command" in names else [*names, own.key]
        self.settings.pills, self.settings.statusline_pills = pills, names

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
        return BudgetUse(budget, "", budget.amount * 0.82, []).gauge()

    def changed_settings(self) -> dict[Option, object]:
        changed = {
            option: value
            for option in OPTIONS.values()
            if (value := _value(self.settings, option)) != _value(self._before, option)
        }
        if set(self.settings.alerts_kinds) == set(self._before.alerts_kinds):
            changed.pop(OPTIONS["alerts.kinds"], None)
        own = {
            name: pill for name, pill in self.settings.pills.items() if pill != self._before.pills.get(name)
        }
        return {own_pill_option(name): pill for name, pill in own.items()} | changed


def _value(settings: Settings, option: Option) -> object:
    value = getattr(settings, option.attribute, "")
    return list(value) if isinstance(option.default, list) else value
