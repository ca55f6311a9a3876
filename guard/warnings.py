"""Warns once each time that a budget reaches 60, 80, 90 and 100%."""

from ..alerts.budgets import send_budget_alert
from ..text.ids import short_id
from . import audit_log
from .checks.budget import BudgetUse
from .enforceability import blind_spot_of
from .rules import Rules

LEVELS = (60, 80, 90, 100)
_KEPT = 2000


def _text(use: BudgetUse, level: int, obstacle: str) -> str:
    text = f"{use.title} is at {use.figures}, {int(use.percent)}% of its budget"
    if level == 100:
        held = f"Not held, since {obstacle}" if obstacle else "Held"
        held = f"{held}. To go on: {use.release}" if use.budget.acts else "Nothing is held"
        text = f"budget {use.word}: {use.title}, {use.figures}. {held}"
    return f"{text} ({use.guess})" if use.guess else text


def _warn_if_unenforced(use: BudgetUse, warned: dict[str, int], obstacles: dict[str, str]) -> None:
    """Warns once for each session that a budget cannot see or hold. Without hooks it has no pill of ours."""
    budget = use.budget
    for counter in use.running:
        obstacle = obstacles.get(counter.id) if budget.acts else ""
        reason, text = "it reports no spend", blind_spot_of(counter) if budget.scope != "limit" else ""
        if obstacle and not text:
            reason, text = "it cannot be held", f"session {short_id(counter.id)} cannot be held: {obstacle}"
        if text and counter.session and (key := f"{budget.id} unseen {counter.id}") not in warned:
            warned[key] = 0
            audit_log.record("warn", reason, text, [counter.id])
            send_budget_alert(text, [counter.session], budget.notify)


def warn(
    budget_uses: list[BudgetUse], warned: dict[str, int], rules: Rules, obstacles: dict[str, str]
) -> None:
    """Warns of the highest level reached. After a raise, the levels above the spend warn again."""
    for use in budget_uses:
        key, live = f"{use.budget.id} {use.subject}", use.running
        level = max((each for each in LEVELS if use.percent >= each or use.is_spent), default=0)
        is_new = level > warned.get(key, 0)
        _warn_if_unenforced(use, warned, obstacles)
        if is_new and live:
            obstacle = next(filter(None, (obstacles.get(each.id) for each in live)), "")
            text = _text(use, level, obstacle)
            audit_log.record(
                "warn", f"{level}% of the budget for {use.budget.title}", text, [each.id for each in live]
            )
            send_budget_alert(text, [each.session for each in live if each.session], use.budget.notify)
        if (live or not is_new) and (level or key in warned):
            warned[key] = level
    budgets = {budget.id for budget in rules.budgets}
    for index, key in enumerate(reversed(list(warned))):
        if index >= _KEPT or key.partition(" ")[0] not in budgets:
            del warned[key]
