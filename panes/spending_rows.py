"""The money and the plan's limits, in the Context tab."""

from ..model.requests import total
from ..state import limits
from ..state.limits import SHORT_NAMES, SPANS_S, Limit
from ..text.numbers import countdown, dollars, money, percent, tokens
from .line import Line, Span, shown, soft, spread
from .page import BLANK, Row
from .scene import Scene
from .widgets import TONES, bar, cost, facts, heading, note, second_currency, token_kinds

_TABLE_WIDTH = 56


def spending_rows(scene: Scene, inherited_usd: float | None, width: int) -> list[Row]:
    session, spent = scene.session, scene.session.money
    if spent.cost_usd is None and not spent.unpriced_models:
        return []
    everything, live = total((spent.main, spent.agents)), session.cached.live
    table_width = min(width, _TABLE_WIDTH)

    def entry(label: Span, count: float | None, amount: Span, usd: float | None) -> Row:
        other = second_currency(usd, scene.settings) if usd is not None and width >= 42 else ""
        right: Line = [soft(tokens(count) if count else ""), amount._replace(text=f" {amount.text:>8}")]
        if scene.settings.currency_rate and width >= 42:
            right.append(soft(f" {other:>9}"))
        return Row(spread([label], right, table_width))

    sum_usd, rest_usd = spent.cost_usd, spent.unattributed_usd
    amount = (
        Span("unpriced", "amber")
        if sum_usd is None
        else Span(("≥" if spent.client_usd is None else "") + money(sum_usd), "bold gold")
    )
    rows = [
        *heading("Spent", width, "tokens and money"),
        entry(Span("Session", "bold"), everything.tokens, amount, sum_usd),
    ]
    parts = {"Conversation": spent.main, "Agents": spent.agents}
    rows += [
        entry(Span(f"  {name}"), part.tokens, cost(part), part.cost_usd)
        for name, part in parts.items()
        if part.requests
    ]
    if rest_usd:
        rows.append(entry(Span("  Unattributed"), None, Span(dollars(rest_usd), "gold"), rest_usd))
    if inherited_usd:
        rows.append(entry(soft("Copied by the fork"), None, soft(dollars(inherited_usd)), inherited_usd))
    if (turn_usd := session.last_turn_usd) is not None:
        rows.append(entry(Span("Last turn"), None, Span(dollars(turn_usd), "gold"), turn_usd))
    if burn := session.alive and live.spend.burn_usd_per_hour(scene.now):
        rows.append(entry(Span("Pace, per hour"), None, Span(dollars(burn), "gold"), burn))
    if width < 42 and sum_usd and (other := second_currency(sum_usd, scene.settings)):
        rows += note(f"The session is {other}.", width)
    kinds = token_kinds(everything)
    if kinds:
        rows += [BLANK, *facts([[soft("Of all tokens: "), kinds[0]], *kinds[1:]], width)]
    if spent.client_usd is None:
        rows += note("Claude Code has reported no total, so its side calls are not in this.", width)
    if spent.unpriced_models:
        rows += note(
            f"▲ No price for {shown(', '.join(spent.unpriced_models))}. Give one in config.toml.",
            width,
            "amber",
        )
    return rows


def limits_of(scene: Scene) -> dict[str, Limit]:
    client = scene.session.cached.client
    return limits.share(client.profile, client.limits or {}, False, False, scene.now)


def limit_rows(scene: Scene, width: int) -> list[Row]:
    settings, now, rows = scene.settings, scene.now, list[Row]()
    for name, limit in limits_of(scene).items():
        title = Span(f"{SHORT_NAMES[name]} ", "bold")
        if limit.has_reset(now):
            rows.append(Row([title, soft("has reset")]))
            continue
        out_in_s = limit.runs_out_in_s(SPANS_S[name], now)
        color, warning = TONES[limit.tone(SPANS_S[name], settings, now)]
        resets = (
            f" {'resets in' if width >= 44 else '↻'} {countdown(limit.resets_at - now)}"
            if limit.resets_at
            else ""
        )
        gauge = bar(limit.percent / 100, min(40, width - (28 if width >= 44 else 20)), color, "─")
        rows.append(Row([title, *gauge, Span(f" {percent(limit.percent):>4}{warning}", color), soft(resets)]))
        if out_in_s:
            rows += note(f"   At this pace it runs out in {countdown(out_in_s)}.", width, "amber")
    return [*heading("Limits", width), *rows] if rows else []
