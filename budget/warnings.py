"""Says once each that a budget has reached 60, 80, 90 and 100%."""

from ..alerts.budgets import tell
from . import actions
from .memory import unseen_key
from .orders import Orders
from .reach import blind_spot_of
from .standings import Standing

LEVELS = (60, 80, 90, 100)
_KEPT = 2000


def _text(standing: Standing, level: int, orders: Orders) -> str:
    text = f"{standing.title} is at {standing.figures}, {int(standing.percent)}% of its budget"
    if level == 100:
        held = f"Held. To go on: {standing.release(orders)}" if standing.budget.acts else "Nothing is held"
        text = f"budget spent: {standing.title}, {standing.figures}. {held}"
    return f"{text} ({standing.guess})" if standing.guess else text


def warn(standings: list[Standing], warned: dict[str, int], orders: Orders) -> None:
    """Of levels passed at once, only the highest. Those above the spend come again after a raise."""
    for standing in standings:
        key, live = f"{standing.budget.id} {standing.subject}", standing.live
        level = max((each for each in LEVELS if standing.percent >= each), default=0)
        is_new = level > warned.get(key, 0)
        if is_new and live:
            text = _text(standing, level, orders)
            actions.record(
                "warn",
                f"{level}% of the budget for {standing.budget.title}",
                text,
                [each.id for each in live],
            )
            tell(text, [each.session for each in live if each.session], standing.budget.notify)
        if (live or not is_new) and (level or key in warned):
            warned[key] = level
        for meter in live if standing.budget.scope != "limit" else ():
            key = unseen_key(standing.budget.id, meter.id)
            if key not in warned and meter.session and (text := blind_spot_of(meter)):
                warned[key] = 0
                actions.record("warn", "it reports no spend", text, [meter.id])
                tell(text, [meter.session], standing.budget.notify)
    budgets = {budget.id for budget in orders.budgets}
    for index, key in enumerate(reversed(list(warned))):
        if index >= _KEPT or key.partition(" ")[0] not in budgets:
            del warned[key]
