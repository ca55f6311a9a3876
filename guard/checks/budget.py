"""How much of each budget is used, and the check that holds a session whose next request does not fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...config import paths
from ...config.prices import GUESSED_AS
from ...sessions.groups.family import FamilyTree
from ...sessions.groups.group import SessionGroup
from ...sessions.spend.counter import SpendCounter
from ...state.gauge import Gauge, budget_percent
from ...state.holds import Hold
from ...state.limits import WINDOWS, Limit, limit_path
from ...text.clean import summary
from ...text.numbers import money
from ..enforceability import blind_spot_of
from ..hold_reason import HoldReason, group_title, session_flag
from ..rules import A_BUDGETS_HOLD, Budget, Rules
from ..saved_state import SavedState

Limits = dict[str, tuple[float, float]]  # By window and profile: percent, and when it resets.


@dataclass
class BudgetUse:
    budget: Budget
    subject: str  # A session family, a period, or a profile's limit window. Each has its own warnings.
    used: float | None  # None for a limit that no session has reported.
    groups: list[SessionGroup]
    until: float = 0.0  # When the count starts again from zero.
    profile: str = ""
    spared: list[SessionGroup] = field(default_factory=list[SessionGroup])
    past_models: list[str] = field(default_factory=list[str])  # Unpriced ones, of sessions that have ended.
    is_only: bool = True  # A command needs no flag to name it.
    # Each family that waits with a request that does not fit, and that request's likely price.
    unfit: list[tuple[SessionGroup, float]] = field(default_factory=list[tuple[SessionGroup, float]])

    @property
    def percent(self) -> float:
        return budget_percent(self.used or 0, self.budget.amount)

    @property
    def is_ceiling(self) -> bool:
        """A share of a limit is none, since nothing says what a request will take of it."""
        return self.budget.acts and self.budget.scope != "limit"

    def fits(self, more_usd: float) -> bool:
        return budget_percent((self.used or 0) + more_usd, self.budget.amount) <= 100

    @property
    def is_spent(self) -> bool:
        """Also when what is left does not pay for the next request."""
        return self.percent >= 100 or bool(self.unfit)

    @property
    def word(self) -> str:
        """For a budget that `is_spent`."""
        return "spent" if self.percent >= 100 else "reached"

    @property
    def next_usd(self) -> float:
        return max((usd for _, usd in self.unfit), default=0.0)

    @cached_property
    def running(self) -> list[SpendCounter]:
        return [counter for group in self.groups for counter in group.running]

    def covers(self, session_id: str) -> bool:
        return any(group.has(session_id) for group in self.groups)

    @property
    def title(self) -> str:
        return group_title(self.groups[0]) if self.budget.scope == "each" else self.budget.present_title

    @property
    def figures(self) -> str:
        return self.figures_with(self.next_usd)

    def figures_with(self, next_usd: float) -> str:
        budget, spell = self.budget, self.budget.spell if self.budget.scope == "limit" else money
        return f"{spell(self.used or 0)} of {budget.spell(budget.amount)}" + (
            f", next ~{money(max(0.01, next_usd))}" if next_usd else ""
        )

    @property
    def unknown_models(self) -> list[str]:
        return sorted(
            {*self.past_models, *(model for group in self.groups for model in group.unknown_models)}
        )

    @property
    def guess(self) -> str:
        if not (models := self.unknown_models) or self.budget.scope == "limit":
            return ""
        return f"{summary(', '.join(models))} has no price, and counts at the rates of {GUESSED_AS}"

    @property
    def caveats(self) -> list[str]:
        """The reasons why the figure may be wrong."""
        unseen = map(blind_spot_of, self.running) if self.budget.scope != "limit" else ()
        return list(filter(None, (self.guess, *unseen)))

    @property
    def enough_more(self) -> int | None:
        """A raise that surely ends the hold. None for a limit that is nearly all used."""
        budget, over = self.budget, (self.used or 0) - self.budget.amount
        if budget.scope == "limit":
            return None if (self.used or 0) + 5 > 100 else max(1, math.ceil(over + 5 - 1e-9))
        return max(1, math.ceil(over + max(budget.amount / 2, 2 * self.next_usd) - 1e-9))

    @property
    def release(self) -> str:
        """A command that surely ends the hold."""
        is_general = self.budget.scope == "each"
        flags = (
            ""
            if self.is_only
            else f" {session_flag(self.groups[0].lead.id) if is_general else self.budget.flags}"
        )
        return f"cockpit budget {f'raise {more}' if (more := self.enough_more) else 'clear'}{flags}"

    def gauge(self) -> Gauge:
        budget = self.budget
        return Gauge(
            budget_id=budget.id,
            title=budget.pill_title,
            used=self.used or 0,
            amount=budget.amount,
            is_share=budget.scope == "limit",
        )


def _limit(window: str, profile: str, limits: Limits, now: float) -> tuple[float, float] | None:
    """A limit's percent and reset. `limits` remembers both, so that deleting the cache lifts no hold."""
    key = f"{window} {profile}"
    if limit := Limit.load(limit_path(profile, WINDOWS[window])):
        limits[key] = (limit.percent, limit.resets_at)
    known = limits.get(key)
    return (0.0, 0.0) if known and 0 < known[1] <= now else known


def _limit_uses(
    budget: Budget, rules: Rules, groups: list[SessionGroup], tree: FamilyTree, limits: Limits, now: float
) -> Iterator[BudgetUse]:
    spared = list(filter(None, map(tree.under, budget.spared)))
    profiles = {group.lead.account.profile for group in groups if group.running}
    for profile in sorted({*profiles, *rules.profiles} or {paths.profile()}):
        percent, resets_at = _limit(budget.window, profile, limits, now) or (None, 0.0)
        own = [
            group
            for group in groups
            if group.lead.account.profile == profile and not any(each.has(group.id) for each in spared)
        ]
        yield BudgetUse(budget, f"{profile} {resets_at:.0f}", percent, own, resets_at, profile, spared)


def _general_uses(budget: Budget, rules: Rules, tree: FamilyTree) -> Iterator[BudgetUse]:
    """A session's own budget replaces a general one, and so does one for each session of its project."""
    own = [each.session for each in rules.budgets if each.replaces(budget)]
    narrower = [each for each in rules.budgets if each.replaces(budget) and not each.session]
    for family in tree.families(but=own):
        projects = tree.projects_of(tree.groups_of([family.id])[0])
        if (
            family.running
            and budget.covers_one_of(projects)
            and not any(each.covers_one_of(projects) for each in narrower)
        ):
            yield BudgetUse(budget, family.id, family.spent_usd(guessing=True), [family])


def _uses(
    rules: Rules, tree: FamilyTree, groups: list[SessionGroup], saved: SavedState, now: float
) -> Iterator[BudgetUse]:
    for budget in rules.budgets:
        covered = [group for group in groups if budget.covers_one_of(tree.projects_of(group))]
        if budget.is_periodic:
            days, (past_usd, models) = budget.days(now), saved.past_spend.get(budget.id, (0.0, []))
            used = past_usd + sum(group.usd_since(*days) for group in covered)
            yield BudgetUse(budget, days[0], used, covered, budget.period(now)[1], past_models=models)
        elif budget.scope == "limit":
            yield from _limit_uses(budget, rules, covered, tree, saved.limits, now)
        elif budget.scope == "each":
            yield from _general_uses(budget, rules, tree)
        elif family := tree.under(
            budget.session, [each.session for each in rules.budgets if each.replaces(budget)]
        ):
            yield BudgetUse(budget, family.id, family.spent_usd(guessing=True), [family])


def budget_uses(rules: Rules, groups: list[SessionGroup], saved: SavedState, now: float) -> list[BudgetUse]:
    tree = FamilyTree(groups)
    uses = list(_uses(rules, tree, groups, saved, now))
    for use in uses:
        use.is_only = len(rules.budgets) == 1 and (use.budget.scope != "each" or len(uses) == 1)
        for group in use.groups if use.is_ceiling else ():
            known = filter(None, (saved.next_requests.get(counter.id) for counter in group.running))
            if (usd := max((each.usd for each in known), default=0)) and not use.fits(usd):
                use.unfit.append((group, usd))
    return uses


def _reason(use: BudgetUse, clients: list[SpendCounter], next_usd: float) -> HoldReason:
    budget, figures, more = use.budget, use.figures_with(next_usd), use.enough_more
    return HoldReason(
        rule_id=f"{budget.id} {budget.amount}",  # A budget that is raised and spent again acts again.
        action=budget.action,
        reason=f"{A_BUDGETS_HOLD}{use.title} is {use.word}, {figures}",
        brief=f"{budget.pill_title} {figures}",
        release=use.release,
        typed=f"/cockpit-raise {more}" if more else "",
        clients=clients,
        hold=Hold(until=use.until, profile=use.profile),
        interrupts_without_gate=True,
    )


def check(rules: Rules, groups: list[SessionGroup], now: float, saved: SavedState) -> Iterator[HoldReason]:
    for use in budget_uses(rules, groups, saved, now):
        for group, usd in use.unfit:
            yield _reason(use, group.running, usd)
        if use.budget.acts and use.percent >= 100:
            waiting = [counter for group, _ in use.unfit for counter in group.running]
            reason = _reason(use, [counter for counter in use.running if counter not in waiting], 0)
            is_shared = use.budget.is_periodic or use.budget.scope == "limit"
            reason.holds_new_sessions = is_shared and not use.budget.project
            reason.hold.spared = [counter.ref.key for group in use.spared for counter in group.running]
            if reason.is_in_force or not use.unfit:
                yield reason
