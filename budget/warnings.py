"""Says once each that a budget has reached 60, 80, 90 and 100%."""

from ..alerts.budgets import tell
from . import actions
from .orders import Orders
from .reach import blind_spot_of
from .standings import Standing

LEVELS = (60, 80, 90, 100)
_KEPT = 2000


def _text(standing: Standing, level: int, orders: Orders, obstacle: str) -> str:
    text = f"{standing.title} is at {standing.figures}, {int(standing.percent)}% of its budget"
    if level == 100:
        held = f"Not held, since {obstacle}" if obstacle else "Held"
        held = f"{held}. To go on: {standing.release(orders)}" if standing.budget.acts else "Nothing is held"
        text = f"budget spent: {standing.title}, {standing.figures}. {held}"
    return f"{text} ({standing.guess})" if standing.guess else text


def _warn_of_reach(standing: Standing, warned: dict[str, int], obstacles: dict[str, str]) -> None:
    """Once for each session. One that runs no hooks has no pill of ours to say it."""
    budget = standing.budget
    for meter in standing.live:
        obstacle = obstacles.get(meter.id) if budget.acts else ""
        reason, text = "it reports no spend", blind_spot_of(meter) if budget.scope != "limit" else ""
        if obstacle and not text:
            reason, text = "it cannot be held", f"session {meter.id[:8]} cannot be held: {obstacle}"
        if text and meter.session and (key := f"{budget.id} unseen {meter.id}") not in warned:
            warned[key] = 0
            actions.record("warn", reason, text, [meter.id])
            tell(text, [meter.session], budget.notify)


def warn(
    standings: list[Standing], warned: dict[str, int], orders: Orders, obstacles: dict[str, str]
) -> None:
    """Of levels passed at once, only the highest. Those above the spend come again after a raise."""
    for standing in standings:
        key, live = f"{standing.budget.id} {standing.subject}", standing.live
        level = max((each for each in LEVELS if standing.percent >= each), default=0)
        is_new = level > warned.get(key, 0)
        _warn_of_reach(standing, warned, obstacles)
        if is_new and live:
            obstacle = next(filter(None, (obstacles.get(each.id) for each in live)), "")
            text = _text(standing, level, orders, obstacle)
            actions.record(
                "warn",
                f"{level}% of the budget for {standing.budget.title}",
                text,
                [each.id for each in live],
            )
            tell(text, [each.session for each in live if each.session], standing.budget.notify)
        if (live or not is_new) and (level or key in warned):
            warned[key] = level
    budgets = {budget.id for budget in orders.budgets}
    for index, key in enumerate(reversed(list(warned))):
        if index >= _KEPT or key.partition(" ")[0] not in budgets:
            del warned[key]
