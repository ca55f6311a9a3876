from ...text.clean import printable
from ...text.numbers import money
from ..pill import Pill, detail, extra, label, value
from ..session import Session


def cost_pill(session: Session) -> Pill | None:
    """The session, the last turn and the pace."""
    hooks, settings = session.hooks, session.settings
    cost_usd = session.statusline.cost_usd if hooks.cost_usd is None else hooks.cost_usd
    if cost_usd is None:
        return None
    parts = [label("cost"), value(money(cost_usd), 6)]
    if settings.currency_rate:
        symbol = printable(settings.currency_symbol)
        parts.append(detail(f"({money(cost_usd * settings.currency_rate, symbol)})"))
    if (turn_usd := hooks.last_turn_usd() or 0) >= 0.005:
        parts += [detail(f"+{money(turn_usd)}"), label("turn")]
    if len(hooks.spend.samples) > 1:  # The pace comes and goes with time alone, so its room is kept.
        burn = hooks.spend.burn_usd_per_hour(session.now)
        parts.append(extra(f"{money(burn)}/h" if burn and burn >= 0.005 else "", len("$123.45/h")))
    return Pill("cost", *parts)
