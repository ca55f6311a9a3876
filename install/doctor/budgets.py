"""Says what is held and how to release it, and whether the budgets can be enforced."""

from collections.abc import Iterator

from ...budget.memory import stops_in_force
from ...budget.orders import orders_in_force
from ...budget.overview import Overview
from ...budget.reach import blind_spot_of, obstacle_here
from ...state import holds
from ..gate import has_gate
from ..ordering import await_flags
from ..settings_file import SettingsFile
from .finding import Finding


def check_budgets(layers: list[SettingsFile]) -> Iterator[Finding]:
    orders, damage = orders_in_force()
    if damage:
        yield Finding("budget", "fail", damage)
    if orders is None:
        return
    stops, unheld = stops_in_force(), dict[str, str]()
    if orders.budgets or orders.pauses:
        await_flags(overview := Overview(orders))
        stops, unheld = stops_in_force(), overview.unheld()
        meters = (meter for each in overview.standings if each.budget.scope != "limit" for meter in each.live)
        for text in dict.fromkeys(found for meter in meters if (found := blind_spot_of(meter))):
            yield Finding("budget", "warn", text, "Start it without --no-session-persistence.")
    for name, cause in unheld.items():
        text = f"the budget is not enforced for session {name[:8]}, which cannot be held: {cause}"
        yield Finding(
            "budget", "fail", text, "Mend that. Until then a spent budget can only interrupt its turns."
        )
    for stop in stops:
        if stop.session not in unheld:
            text = f"session {stop.session[:8]} is held: {stop.reason}"
            yield Finding("budget", "warn", text, f"Run `{stop.release}`.")
    if orders.pauses and not stops:
        yield Finding(
            "budget", "warn", "a pause holds whatever starts in its scope", "Run `cockpit resume --all`."
        )
    elif holds.flag_names() and not stops:
        yield Finding(
            "budget", "warn", "a spent budget holds any session that starts", "Run `cockpit budget show`."
        )
    if orders.need_gate and (cause := obstacle_here()):
        remedy = "Mend that, and run `cockpit budget set` or `cockpit pause` again."
        yield Finding("budget", "fail", f"nothing can be held here: {cause}", remedy)
    elif not orders.need_gate and any(has_gate(layer.document) for layer in layers):
        yield Finding(
            "budget", "warn", "the gate is in the settings, and nothing needs it", "Run `cockpit resume`."
        )
    elif orders.budgets and not (stops or unheld):
        told = ", ".join(f"{budget.spell(budget.amount)} for {budget.title}" for budget in orders.budgets)
        yield Finding("budget", "ok", told)
