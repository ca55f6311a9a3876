"""Which budgets a raise means, and what it makes of them."""

import time

from msgspec.structs import replace

from ..config.errors import CockpitError
from ..text.ids import short_id
from .amounts import MAX_USD, parse_points, parse_usd
from .checks.budget import BudgetUse
from .hold_reason import group_title
from .rules import Budget, Rules, new_id
from .status import GuardStatus

_COPY_KEPT_S = 30 * 86400  # After its session's last request.


def listed(budgets: list[Budget]) -> str:
    return ", ".join(each.flags for each in budgets)


def to_raise(status: GuardStatus, session_id: str = "", is_own: bool = False) -> list[Budget | BudgetUse]:
    """The spent budgets, or else the only one; dollars come before limits. A use means that session alone.

    With a `session_id`, only those that cover it, and if `is_own`, none that it shares with others.
    """
    rules = status.rules
    if not rules.budgets:
        raise CockpitError("there is no budget to raise. `cockpit budget 10` sets one")
    uses = [use for use in status.budget_uses if not session_id or use.covers(session_id)]
    uses = [use for use in uses if not is_own or use.budget.session or use.budget.scope == "each"]
    spent = [use for use in uses if use.is_spent]
    if session_id:  # Another session's request may be all that does not fit under a shared budget.
        spent = [
            use for use in spent if use.percent >= 100 or any(each.has(session_id) for each, _ in use.unfit)
        ]
    spent = [use for use in spent if use.running] or spent
    chosen: list[Budget | BudgetUse] = [*([use for use in spent if use.budget.acts] or spent)]
    chosen = chosen or [*(uses if session_id else rules.budgets)]
    if not chosen:
        lack = "has no budget of its own" if is_own else "is under no budget"
        raise CockpitError(f"session {short_id(session_id)} {lack}; there is {listed(rules.budgets)}")
    chosen = [each for each in chosen if _budget_of(each).scope != "limit"] or chosen
    if (
        len(budgets := list({_budget_of(each).id: _budget_of(each) for each in chosen}.values())) > 1
        and not spent
    ):
        raise CockpitError(f"none of the budgets is spent, so say which to raise: {listed(budgets)}")
    return chosen


def _budget_of(chosen: Budget | BudgetUse) -> Budget:
    return chosen if isinstance(chosen, Budget) else chosen.budget


def raise_by(typed: str, chosen: list[Budget | BudgetUse], rules: Rules) -> list[tuple[str, Budget]]:
    """Changes the rules. Returns each change in words."""
    told: dict[str, tuple[str, Budget]] = {}
    for each in chosen:
        budget, title = _budget_of(each), _budget_of(each).title
        if isinstance(each, BudgetUse) and budget.scope == "each":
            title, head = f"{group_title(each.groups[0])} alone", each.groups[0].id
            budget = replace(
                budget, scope="session", session=head, project="", raised_from=budget.id, id=new_id()
            )
            rules.budgets.append(budget)
        if budget.id in told:
            continue  # A limit has a use for each profile.
        before, is_share = budget.amount, budget.scope == "limit"
        more, most = (parse_points(typed), 100) if is_share else (parse_usd(typed), MAX_USD)
        for same in [budget, *(copy for copy in rules.budgets if copy.raised_from == budget.id)]:
            same.amount = round(same.amount + more, 9)
        if budget.amount > most:
            raise CockpitError(
                f"that is over {budget.spell(most)}; `cockpit budget clear {budget.flags}` removes it"
            )
        stays = ", from now on" * budget.is_periodic
        text = f"the budget for {title} from {budget.spell(before)} to {budget.spell(budget.amount)}{stays}"
        told[budget.id] = (text, budget)
    return list(told.values())


def drop_old_copies(status: GuardStatus) -> None:
    """Or each session that was ever raised would stay in the rules."""
    for use in status.budget_uses:
        last_at = (
            max(counter.account.last_at for group in use.groups for counter in group.counters)
            if use.budget.raised_from
            else 0
        )
        if last_at and not use.running and time.time() - last_at > _COPY_KEPT_S:
            status.rules.remove([use.budget])
