"""Says what is held and how to release it, and whether the budgets can be enforced."""

from collections.abc import Iterator

from ...budget.memory import recall, stops_in_force
from ...budget.orders import read_orders
from ...budget.reach import obstacle
from ...config import paths
from ...config.errors import CockpitError
from ...model import finder
from ...state import holds
from ...text.clean import summary
from ..gate import has_gate
from ..settings_file import SettingsFile
from .finding import Finding


def check_budgets(layers: list[SettingsFile], project: str) -> Iterator[Finding]:
    try:
        orders = read_orders()
    except (CockpitError, OSError) as error:
        yield Finding("budget", "fail", str(error))
        return
    stops = stops_in_force()
    for stop in stops:
        name = f"session {stop.session[:8]}"
        if stop.passes:
            yield Finding(
                "budget", "fail", f"{name} runs no gate: {stop.reason}", "Run `cockpit budget show`."
            )
        else:
            yield Finding("budget", "warn", f"{name} is held: {stop.reason}", f"Run `{stop.release}`.")
    for name in recall().unseen_sessions() if orders.budgets else ():
        if finder.live_one(name):
            text = f"session {summary(name[:8])} reports no spend, so no budget counts it"
            yield Finding("budget", "warn", text, "Start it without --no-session-persistence.")
    if orders.pauses and not stops:
        yield Finding(
            "budget", "warn", "a pause holds whatever starts in its scope", "Run `cockpit resume --all`."
        )
    elif holds.flag_names() and not stops:
        yield Finding(
            "budget", "warn", "a spent budget holds any session that starts", "Run `cockpit budget show`."
        )
    if orders.need_gate and (cause := obstacle(paths.profile(), project)):
        remedy = "Mend that, and run `cockpit budget set` or `cockpit pause` again."
        yield Finding("budget", "fail", f"nothing can be held here: {cause}", remedy)
    elif not orders.need_gate and any(has_gate(layer.document) for layer in layers):
        yield Finding(
            "budget", "warn", "the gate is in the settings, and nothing needs it", "Run `cockpit resume`."
        )
    elif orders.budgets and not stops:
        told = ", ".join(f"{budget.spell(budget.amount)} for {budget.title}" for budget in orders.budgets)
        yield Finding("budget", "ok", told)
