"""What the commands that give orders share: their flags, and how they say what they did."""

from collections.abc import Callable
from typing import TypeVar

import click

from ..alerts.desktop import notifier
from ..budget import actions
from ..budget.orders import Action, Budget
from ..budget.overview import Overview
from ..budget.reach import obstacle_here, obstacle_of
from ..budget.standings import crew_title
from ..install import records
from ..install.ordering import Draft, changing, is_obeyed
from ..model.meter import Meter
from .output import hanging, say, shortened, styled

Command = TypeVar("Command", bound=Callable[..., None])
DEEDS: dict[Action, str] = {
    "warn": "warns only",
    "pause": "holds the agents",
    "kill": "holds the agents and interrupts their turns",
    "terminate": "holds, interrupts, and ends a client that goes on",
}


def options(*each: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(each):
            command = option(command)
        return command

    return decorate


def stop_options(command: Command) -> Command:
    return options(
        click.option("--kill", is_flag=True, help="Hold, and interrupt each running turn with one C-c."),
        click.option("--terminate", is_flag=True, help="As --kill, then SIGTERM to a client that goes on."),
    )(command)


def budget_options(command: Command) -> Command:
    return options(
        click.option("--pause", is_flag=True, help="When it is spent, hold every agent at its next step."),
        stop_options,
        click.option("--notify", is_flag=True, help="Also warn with a desktop notification."),
    )(command)


def action_of(pause: bool, kill: bool, terminate: bool) -> Action:
    return "terminate" if terminate else "kill" if kill else "pause" if pause else "warn"


def warn(text: str) -> None:
    hanging(styled("Warning: ", fg="yellow", bold=True), shortened(text))


def say_effects(draft: Draft) -> None:
    for path in draft.gate_added:
        say(f"Added the gate to {path}. It stays while a pause or a budget that acts exists.", dim=True)
    for path in draft.gate_removed:
        say(f"Took the gate out of {path}.", dim=True)
    for problem in draft.problems:
        warn(problem)
    if not is_obeyed(draft.orders):
        warn("the keeper has not taken this up yet. If it does not, run `cockpit doctor`.")


def warn_of_obstacles(clients: list[Meter], draft: Draft, also_here: bool) -> None:
    """`also_here` for an order that reaches sessions yet to start."""
    found = {meter.id[:8]: cause for meter in clients if (cause := obstacle_of(meter))}
    for name, cause in found.items():
        warn(f"session {name} cannot be held: {cause}.")
    here = obstacle_here() if also_here and not (draft.problems and not draft.set_aside) else ""
    if here and not any(here.partition(" ")[0] == cause.partition(" ")[0] for cause in found.values()):
        warn(f"a session in this folder could not be held: {here}.")


def tell_cleared(budgets: list[Budget], reason: str = "by you") -> None:
    """In the log, and to the person."""
    for each in budgets:
        text = f"the budget of {each.spell(each.amount)} for {each.title}"
        actions.record("clear", reason, f"cleared {text}", filter(None, [each.session]))
        say(f"Cleared {text}.")


def set_budget(
    budget: Budget, same_crew: Callable[[str], bool] | None = None, keeps_action: bool = False
) -> None:
    """It replaces the one that has its scope. A new amount alone must not disarm that: it `keeps_action`."""
    with changing() as draft:
        orders = draft.orders
        replaced = [each for each in orders.budgets if each.has_scope_of(budget, same_crew)]
        orders.remove(replaced)
        for each in replaced if keeps_action and not budget.acts else ():
            budget.action, budget.notify = each.action, each.notify or budget.notify
        orders.budgets.append(budget)
    told = f"{budget.spell(budget.amount)} for {budget.title}: {DEEDS[budget.action]}"
    actions.record("set", "by you", told, filter(None, [budget.session]))
    was = "".join(f" It replaces {each.spell(each.amount)} ({DEEDS[each.action]})." for each in replaced)
    say(f"Budget {told}{' when it is spent' * budget.acts}.{was}")
    if not budget.acts:
        say("To stop the spending too, add --pause or --kill.", dim=True)
    own = [each for each in Overview(orders).standings if each.budget.id == budget.id]
    for standing in own:
        if standing.is_spent and (crews := [crew for crew in standing.crews if crew.live]):
            deed = "stops at once" if budget.acts else "is over it already"
            say(f"{standing.figures} is spent, so it {deed}: {', '.join(map(crew_title, crews))}.", bold=True)
            if budget.acts:
                say(f"To go on: {standing.release(orders)}")
    say_effects(draft)
    for caveat in dict.fromkeys(caveat for each in own for caveat in each.caveats):
        warn(f"{caveat}.")
    if not (orders.need_gate or records.all_records()):
        warn("a session that plain `claude` starts later will get no warning. Run `cockpit install`.")
    if budget.scope == "limit" and all(each.used is None for each in own):
        warn("no session has reported this limit yet. Only a subscriber's status line does.")
    if budget.notify and not notifier():
        warn("there will be no desktop notification: notify-send is not installed.")
    if budget.acts:
        warn_of_obstacles([meter for each in own for meter in each.live], draft, not budget.session)
