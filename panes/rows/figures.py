"""Cost and context figures, written the same way on every page."""

from ...config.settings import Settings
from ...cost.tally import Tally
from ...state.context import Context, context_tone
from ...text.clean import printable
from ...text.numbers import dollars, money, percent, tokens
from ..ui.line import Span, soft
from ..ui.widgets import TONES


def context_style(context: Context, settings: Settings) -> tuple[str, str]:
    """The colour and the warning mark for how near compaction is."""
    return TONES[context_tone(context, settings.context_warn_points, settings.context_danger_points)]


def context_figure(context: Context | None, settings: Settings, label: str = "") -> Span:
    """The used share of the window, or the tokens if the share is unknown. Empty if both are unknown."""
    if not context or (context.percent is None and not context.tokens):
        return Span("")
    color, warning = context_style(context, settings)
    size = tokens(context.tokens or 0) if context.percent is None else percent(context.percent)
    return Span(f"{label}{'~' if context.approximate else ''}{size}{warning}", color)


def token_change(added: float | None, label: str) -> Span:
    return soft(f"{'+' if added > 0 else '−'}{tokens(abs(added))} {label}" if added else "")


def cost(tally: Tally) -> Span:
    """Empty before the first request. A request with no price is never drawn as free."""
    if tally.cost_usd is None:
        return Span("unpriced", "amber")
    rest = " + unpriced" if tally.unpriced_models else ""
    return Span(dollars(tally.cost_usd) + rest if tally.requests else "", "gold")


def token_kinds(tally: Tally) -> list[Span]:
    used = {
        "in": tally.input,
        "cache read": tally.cache_read,
        "cache write": tally.cache_write,
        "out": tally.output,
    }
    return [soft(f"{tokens(count)} {kind}") for kind, count in used.items() if count]


def second_currency(usd: float, settings: Settings) -> str:
    rate = settings.currency_rate
    return money(usd * rate, printable(settings.currency_symbol)) if rate else ""
