"""Changes a rule for a command, and tells the user what came of that."""

from collections.abc import Callable

from ..alerts.channels.desktop import notifier
from ..clients.catalog import found_clients, own_clients, usual_client
from ..guard import audit_log
from ..guard.enforceability import obstacle_here, obstacle_of, without_link
from ..guard.hold_reason import group_title
from ..guard.rules import Action, Budget
from ..guard.status import GuardStatus
from ..install import records
from ..install.apply_rules import Draft, changing, is_obeyed
from ..sessions.spend.counter import SpendCounter
from ..state import steps
from ..text.clean import capitalized
from ..text.ids import short_id
from .views.output import say, warn

ACTION_WORDS: dict[Action, str] = {
    "warn": "warns only",
    "pause": "holds the agents",
    "kill": "holds the agents and interrupts their turns",
    "terminate": "holds, interrupts, and ends a client that goes on",
}


def say_effects(draft: Draft) -> None:
    for path in draft.gate_added:
        say(f"Added the hooks that hold agents to {path}. They stay while something can be held.", dim=True)
    for path in draft.gate_removed:
        say(f"Took the hooks that hold agents out of {path}.", dim=True)
    for problem in draft.problems:
        warn(problem)
    if not is_obeyed(draft.rules):
        warn("our background process has not taken this up yet. If it does not, run `cockpit doctor`.")


def warn_of_obstacles(clients: list[SpendCounter], draft: Draft, also_here: bool) -> None:
    """Warns of each client that cannot be held. `also_here` is for a rule that covers later sessions too."""
    found = {short_id(counter.id): cause for counter in clients if (cause := obstacle_of(counter))}
    for name, cause in found.items():
        warn(f"session {name} cannot be held: {cause}.")
    here = obstacle_here() if also_here and not (draft.problems and not draft.set_aside) else ""
    if here and not any(here.partition(" ")[0] == cause.partition(" ")[0] for cause in found.values()):
        warn(f"a session in this folder could not be held: {here}.")


def tell_cleared(budgets: list[Budget], reason: str = "by you") -> None:
    """Records the cleared budgets in the log, and tells the user."""
    for each in budgets:
        text = f"the budget of {each.label}"
        audit_log.record("clear", reason, f"cleared {text}", [each.session])
        say(f"Cleared {text}.")


def set_budget(
    budget: Budget, same_group: Callable[[str], bool] | None = None, keeps_action: bool = False
) -> None:
    """Replaces the budget with the same scope. With `keeps_action`, a stronger old action stays."""
    with changing() as draft:
        rules = draft.rules
        replaced = [each for each in rules.budgets if each.has_scope_of(budget, same_group)]
        ids = {each.id for each in replaced}
        raised = [each for each in rules.budgets if each.raised_from in ids and each.amount > budget.amount]
        rules.remove(replaced)
        for each in replaced if keeps_action else ():
            budget.spared = budget.spared or each.spared
            budget.action = max(each.action, budget.action, key=list(ACTION_WORDS).index)
            budget.notify |= each.notify
        for each in raised:
            each.raised_from, each.action, each.notify = budget.id, budget.action, budget.notify
        rules.budgets += [budget, *raised]
    told = f"{budget.label}: {ACTION_WORDS[budget.action]}"
    audit_log.record("set", "by you", told, [budget.session])
    was = "".join(
        f" It replaces {each.spell(each.amount)} ({ACTION_WORDS[each.action]})." for each in replaced
    )
    say(f"Budget {told}{' when it is reached' * budget.acts}.{was}")
    for each in raised:
        say(f"It keeps {each.label}. `cockpit budget clear {each.flags}` removes that.")
    if not budget.acts:
        say("It stops nothing. With --pause it would hold the agents.", dim=True)
        for each in rules.budgets:
            if each.scope == "each" and each.acts and budget.replaces(each):
                say(f"The budget of {each.label} no longer holds there.", bold=True)
    own = [each for each in GuardStatus(rules).budget_uses if each.budget.id == budget.id]
    for use in own:
        if use.is_spent and (groups := [group for group in use.groups if group.running]):
            effect = "stops at once" if budget.acts else "is over it already"
            say(f"At {use.figures}, it {effect}: {', '.join(map(group_title, groups))}.", bold=True)
            if budget.acts:
                say(f"To go on: {use.release}")
    say_effects(draft)
    for caveat in dict.fromkeys(caveat for each in own for caveat in each.caveats):
        warn(f"{caveat}.")
    if budget.is_periodic and (
        titles := [each.title for each in own_clients() if "live" not in each.capabilities]
    ):
        say(
            f"It does not count {' or '.join(titles)}, whose sessions are not followed as they run.", dim=True
        )
    if not (rules.need_gate or records.all_records()) and "link" in usual_client().capabilities:
        warn("a session that plain `claude` starts later will get no warning. Run `cockpit install`.")
    if budget.scope == "limit" and all(each.used is None for each in own):
        warn("no session has reported this limit yet. Only a subscription has limits.")
    if budget.notify and not notifier():
        warn("there will be no desktop notification: notify-send is not installed.")
    if budget.acts:
        running = [counter for each in own for counter in each.running]
        warn_of_obstacles(running, draft, not budget.session)
        linkable = (each for each in running if "link" in each.ref.client.capabilities)
        unlinked = [each for each in linkable if not (steps.has_link(each.ref.pid) or obstacle_of(each))]
        if unlinked and budget.scope != "limit":
            say(f"{without_link([each.id for each in unlinked])}.", dim=True)


def set_loop(count: int) -> None:
    with changing() as draft:
        draft.rules.loop = count
    audit_log.record("set", "by you", told := loop_words(count))
    say(f"{capitalized(told)}.")
    say_effects(draft)
    for client in (each for each in found_clients() if "shared" in each.capabilities):
        say(f"It does not cover {client.title}, whose hooks do not say that a call has failed.", dim=True)
    warn_of_obstacles([], draft, also_here=True)


def loop_words(count: int) -> str:
    return f"an agent whose call fails the same way {count} times running is held"
