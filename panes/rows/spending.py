"""The money and the plan's limits, in the Context tab."""

from ...cost.tally import total
from ...state import limits
from ...state.limits import SHORT_NAMES, SPANS_S, Limit
from ...text.numbers import countdown, dollars, money, percent, tokens
from ..page_data import PageData
from ..ui.line import Line, Span, shown, soft, spread
from ..ui.page import BLANK, Row
from ..ui.widgets import TONES, bar, facts, heading, note, section
from .figures import cost, second_currency, token_kinds

_TABLE_WIDTH = 56


def spending_rows(data: PageData, inherited_usd: float | None, width: int) -> list[Row]:
    session, spent = data.session, data.session.cost
    if spent.cost_usd is None and not spent.unpriced_models:
        return []
    everything, hooks = total((spent.main, spent.agents)), session.watcher.hooks
    table_width = min(width, _TABLE_WIDTH)

    def entry(label: Span, count: float | None, amount: Span, usd: float | None) -> Row:
        right: Line = [soft(tokens(count) if count else ""), amount._replace(text=f" {amount.text:>8}")]
        if data.settings.currency_rate and width >= 42:
            right.append(soft(f" {'' if usd is None else second_currency(usd, data.settings):>9}"))
        return Row(spread([label], right, table_width))

    def amount_row(label: str, usd: float) -> Row:
        return entry(Span(label), None, Span(dollars(usd), "gold"), usd)

    sum_usd, rest_usd = spent.cost_usd, spent.unattributed_usd
    at_least = "≥" if spent.client_usd is None else ""
    amount = Span("unpriced", "amber") if sum_usd is None else Span(at_least + money(sum_usd), "bold gold")
    rows = heading("Spent", width, "w says why", "w")
    rows.append(entry(Span("Session", "bold"), everything.tokens, amount, sum_usd))
    for name, part in (("Conversation", spent.main), ("Agents", spent.agents)):
        if part.requests:
            rows.append(entry(Span(f"  {name}"), part.tokens, cost(part), part.cost_usd))
    if rest_usd:
        rows.append(amount_row("  Side calls", rest_usd))
    if inherited_usd:
        rows.append(entry(soft("Copied by the fork"), None, soft(dollars(inherited_usd)), inherited_usd))
    if (turn_usd := session.last_turn_usd) is not None:
        rows.append(amount_row("Last turn", turn_usd))
    if burn := session.alive and hooks.spend.burn_usd_per_hour(data.now):
        rows.append(amount_row("Pace, per hour", burn))
    if width < 42 and sum_usd and (other := second_currency(sum_usd, data.settings)):
        rows += note(f"The session is {other}.", width)
    if kinds := token_kinds(everything):
        rows += [BLANK, *facts([[soft("Of all tokens: "), kinds[0]], *kinds[1:]], width)]
    if spent.client_usd is None:
        client = session.watcher.ref.client
        told = "has reported no total" if "statusline" in client.capabilities else "reports no total"
        rows += note(f"{client.title} {told}, so its side calls are not in this.", width)
    if rest_usd:
        rows += note("Side calls, such as for titles, are charged but are in no transcript.", width)
    if spent.unpriced_models:
        models = shown(", ".join(spent.unpriced_models))
        rows += note(f"▲ No price for {models}. Give one in config.toml.", width, "amber")
    return rows


def limits_of(data: PageData) -> dict[str, Limit]:
    statusline = data.session.watcher.statusline
    return limits.share(statusline.profile, statusline.limits or {}, False, False, data.now)


def limit_rows(data: PageData, width: int) -> list[Row]:
    settings, now, rows = data.settings, data.now, list[Row]()
    for name, limit in limits_of(data).items():
        title = Span(f"{SHORT_NAMES[name]} ", "bold")
        if limit.has_reset(now):
            rows.append(Row([title, soft("has reset")]))
            continue
        out_in_s = limit.runs_out_in_s(SPANS_S[name], now)
        color, warning = TONES[limit.tone(SPANS_S[name], settings, now)]
        label = "resets in" if width >= 44 else "↻"
        resets = f" {label} {countdown(limit.resets_at - now)}" if limit.resets_at else ""
        gauge = bar(limit.percent / 100, min(40, width - (28 if width >= 44 else 20)), color, "─")
        rows.append(Row([title, *gauge, Span(f" {percent(limit.percent):>4}{warning}", color), soft(resets)]))
        if out_in_s:
            rows += note(f"   At this pace it runs out in {countdown(out_in_s)}.", width, "amber")
    return section("Limits", rows, width)
