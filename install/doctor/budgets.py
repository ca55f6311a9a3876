"""Says what is held and how to release it, and whether the budgets can be enforced."""

from collections.abc import Iterator
from functools import partial

from ...guard.enforceability import blind_spot_of, obstacle_here
from ...guard.rules import rules_in_force
from ...guard.saved_state import held_clients
from ...guard.status import GuardStatus
from ...state import holds
from ...text.ids import short_id
from ..apply_rules import await_flags
from ..gate import has_gate
from ..settings_file import SettingsFile
from .finding import Finding

_finding = partial(Finding, "budget")


def check_budgets(layers: list[SettingsFile]) -> Iterator[Finding]:
    rules, damage = rules_in_force()
    if damage:
        yield _finding("fail", damage)
    if rules is None:
        return
    clients, unheld = held_clients(), dict[str, str]()
    if not rules.is_empty:
        await_flags(status := GuardStatus(rules))
        clients, unheld = held_clients(), status.unheld()
        in_dollars = (use for use in status.budget_uses if use.budget.scope != "limit")
        blind_spots = (blind_spot_of(counter) for use in in_dollars for counter in use.running)
        for text in filter(None, dict.fromkeys(blind_spots)):
            yield _finding("warn", text, "Start it without --no-session-persistence.")
    for name, cause in unheld.items():
        text = f"the budget is not enforced for session {short_id(name)}, which cannot be held: {cause}"
        yield _finding("fail", text, "Mend that. Until then a spent budget can only interrupt its turns.")
    for held in clients:
        if held.session not in unheld:
            text = f"session {short_id(held.session)} is held: {held.reason}"
            yield _finding("warn", text, f"Run `{held.release}`.")
    if rules.pauses and not clients:
        yield _finding("warn", "a pause holds whatever starts in its scope", "Run `cockpit resume --all`.")
    elif holds.flag_names() and not clients:
        yield _finding("warn", "a spent budget holds any session that starts", "Run `cockpit budget show`.")
    if rules.need_gate and (cause := obstacle_here()):
        remedy = "Mend that, and run `cockpit budget set` or `cockpit pause` again."
        yield _finding("fail", f"nothing can be held here: {cause}", remedy)
    elif not rules.need_gate and any(has_gate(layer.document) for layer in layers):
        yield _finding(
            "warn",
            "the hooks that hold agents are in the settings, and nothing needs them",
            "Run `cockpit resume`.",
        )
    elif rules.budgets and not (clients or unheld):
        told = ", ".join(budget.label for budget in rules.budgets)
        yield _finding("ok", told)
