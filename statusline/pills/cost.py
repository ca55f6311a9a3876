from ...text.clean import printable
from ...text.numbers import money
from ..pill import Pill, detail, extra, label, value
from ..session import Session


def cost_pill(session: Session) -> Pill | None:
    """The session's cost, the last turn's, and the pace."""
    live, settings = session.live, session.settings
    cost_usd = session.client.cost_usd if live.cost_usd is None else live.cost_usd
    if cost_usd is None:
        return None
    parts = [label("cost"), value(money(cost_usd), 6)]
    if settings.currency_rate:
        symbol = printable(settings.currency_symbol)
        parts.append(detail(f"({money(cost_usd * settings.currency_rate, symbol)})"))
    if (turn_usd := live.last_turn_usd() or 0) >= 0.005:
        parts += [detail(f"+{money(turn_usd)}"), label("turn")]
    if len(live.spend.samples) > 1:  # The pace comes and goes with time alone, so its room is kept.
        burn = live.spend.burn_usd_per_hour(session.now)
        parts.append(extra(f"{money(burn)}/h" if burn and burn >= 0.005 else "", len("$123.45/h")))
    return Pill("cost", *parts)
