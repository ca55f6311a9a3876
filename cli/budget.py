"""`cockpit budget`."""

from dataclasses import dataclass

import click

from ..budget import actions
from ..budget.amounts import MAX_USD, parse_limit, parse_points, parse_usd, parse_window
from ..budget.orders import Budget, Orders, orders_in_force
from ..budget.overview import Overview
from ..budget.standings import crew_title
from ..config.errors import CockpitError
from ..install.ordering import await_flags, changing
from ..model import finder
from ..model.teams import team_named
from . import budget_view, targets
from .keyed import answering, key_option
from .ordering import Command, action_of, budget_options, options, say_effects, set_budget, tell_cleared
from .output import print_json, say

_TAKES_MINUS = {"ignore_unknown_options": True}  # So that -5 is a wrong amount, and no unknown option.


def _scope_options(command: Command) -> Command:
    return options(
        click.option("--each", is_flag=True, help="Each session, with its team."),
        click.option("--session", metavar="ID", help="One session, with its team."),
        click.option("--team", metavar="NAME", help="One team."),
        click.option("--daily", is_flag=True, help="All sessions together, until local midnight."),
    )(command)


@dataclass
class _Flags:
    each: bool
    session: str | None
    team: str | None
    daily: bool
    limit: str | None

    def scope(self) -> Budget | None:
        """A budget that has the scope which they name, and no amount yet."""
        given = [f"--{name}" for name, value in vars(self).items() if value not in (None, False)]
        if len(given) > 1:
            raise click.UsageError(f"a budget has one scope: {' or '.join(given)}")
        if self.session is not None:
            return Budget("session", 1, session=finder.by_id(self.session).id)
        if self.team is not None:
            name, lead = team_named(self.team)
            return Budget("team", 1, session=lead.id, team=name)
        if self.limit is not None:
            return Budget("limit", 1, window=parse_window(self.limit))
        return Budget("daily" if self.daily else "each", 1) if given else None


def _listed(budgets: list[Budget]) -> str:
    return ", ".join(each.flags for each in budgets)


def _of_scope(wanted: Budget, orders: Orders) -> list[Budget]:
    has = Overview(orders, [wanted.session]).crew_of(wanted.session).has if wanted.session else None
    if found := [each for each in orders.budgets if each.has_scope_of(wanted, has)]:
        return found
    others = f"; there is {_listed(orders.budgets)}" if orders.budgets else ""
    raise CockpitError(f"{wanted.title} has no budget of its own{others}")


@click.group()
def budget() -> None:
    """Set what may be spent, and what happens then.

    \b
    Example:
      cockpit budget show
    """


@budget.command("set", context_settings=_TAKES_MINUS)
@click.argument("usd", required=False)
@budget_options
@click.option("--warn", "only_warn", is_flag=True, help="Only warn, even if the budget before it acted.")
@_scope_options
@click.option("--limit", metavar="5h:90", help="A share of the plan's 5h or 7d limit, in place of dollars.")
def set_(
    usd: str | None, pause: bool, kill: bool, terminate: bool, notify: bool, only_warn: bool, **scope: str
) -> None:
    """Set a budget. With no scope, each session has it, together with its team.

    It warns at 60, 80, 90 and 100%. Only with --pause or --kill does it stop anything. A new amount
    alone keeps the action of the budget that it replaces.

    \b
    Examples:
      cockpit budget set 10 --pause
      cockpit budget set 50 --daily --kill
      cockpit budget set --limit 5h:90 --pause
    """
    flags = _Flags(**scope)  # pyright: ignore[reportArgumentType]
    if usd is not None and usd.startswith("--"):
        raise click.NoSuchOption(usd)
    if usd is None and flags.limit is None:
        raise click.UsageError(
            "give an amount, such as 10 (a shell swallows $5: leave the $ out), or --limit"
        )
    if usd is not None and flags.limit is not None:
        raise click.UsageError("give either an amount or --limit; set them one after the other to have both")
    if only_warn and (pause or kill or terminate):
        raise click.UsageError("give either --warn or an action that stops")
    amount = parse_usd(usd) if usd is not None else parse_limit(flags.limit or "")[1]
    new = flags.scope() or Budget("each", 1)
    new.amount, new.action, new.notify = amount, action_of(pause, kill, terminate), notify
    same_crew = Overview(Orders(), [new.session]).crew_of(new.session).has if new.session else None
    set_budget(new, same_crew, keeps_action=not only_warn)


def _to_raise(orders: Orders, key_pane: str | None) -> list[Budget]:
    """The only one; else those that are spent; dollars before a share of a limit."""
    if not orders.budgets:
        raise CockpitError("there is no budget to raise. `cockpit budget set 10 --pause` sets one")
    found = Overview(orders).standings if len(orders.budgets) > 1 else []
    if key_pane and found:
        here = targets.running(pane=key_pane).id
        found = [each for each in found if any(crew.has(here) for crew in each.crews)]
    over = [each for each in found if each.is_spent]
    over = [each for each in over if each.live] or over
    spent = [each for each in orders.budgets if any(own.budget is each for own in over)]
    near = [each for each in orders.budgets if not key_pane or any(own.budget is each for own in found)]
    chosen = [each for each in spent if each.acts] or spent or near or orders.budgets
    chosen = [each for each in chosen if each.scope != "limit"] or chosen
    if len(chosen) > 1 and not spent:
        raise CockpitError(f"none of the budgets is spent, so say which to raise: {_listed(chosen)}")
    return chosen


@budget.command("raise", context_settings=_TAKES_MINUS)
@click.argument("usd")
@_scope_options
@click.option("--limit", metavar="5h|7d", help="The budget on this limit. The amount is then in points.")
@key_option
def raise_(usd: str, key_pane: str | None, **scope: str) -> None:
    """Add to a budget. What it held goes on.

    With several budgets and no scope, it raises those that are spent.

    \b
    Example:
      cockpit budget set 10 && cockpit budget raise 5
    """
    with answering(key_pane):
        wanted = _Flags(**scope).scope()  # pyright: ignore[reportArgumentType]
        with changing() as draft:
            orders, told = draft.orders, dict[str, Budget]()
            for each in _of_scope(wanted, orders) if wanted else _to_raise(orders, key_pane):
                before, is_share = each.amount, each.scope == "limit"
                each.amount = round(before + (parse_points(usd) if is_share else parse_usd(usd)), 9)
                if each.amount > (most := 100 if is_share else MAX_USD):
                    raise CockpitError(
                        f"that is over {each.spell(most)}; `cockpit budget clear {each.flags}` removes it"
                    )
                text = f"the budget for {each.title} from {each.spell(before)} to {each.spell(each.amount)}"
                told[text] = each
        for text, each in told.items():
            actions.record("raise", "by you", f"raised {text}", filter(None, [each.session]))
            say(f"Raised {text}.")
        _say_held(orders)
        say_effects(draft)


def _say_held(orders: Orders) -> None:
    overview = Overview(orders)
    for cause in overview.causes if orders.need_gate else ():
        if crews := dict.fromkeys(crew_title(overview.crew_of(meter.id)) for meter in cause.clients):
            say(f"Still held: {', '.join(crews)} ({cause.brief}). To go on: {cause.release}", bold=True)


@budget.command()
@_scope_options
@click.option("--limit", metavar="5h|7d", help="The budget on this limit.")
def clear(**scope: str) -> None:
    """Remove every budget, or the one that is named. What it held goes on.

    \b
    Example:
      cockpit budget clear
    """
    wanted = _Flags(**scope).scope()  # pyright: ignore[reportArgumentType]
    with changing(even_if_damaged=not wanted) as draft:
        orders = draft.orders
        gone = _of_scope(wanted, orders) if wanted else orders.budgets
        orders.remove(gone)
    tell_cleared(gone)
    if draft.set_aside and not wanted:
        actions.record("clear", "by you", f"set aside {draft.set_aside}")
        say(f"The budgets could not be read. They are now in {draft.set_aside}, and nothing is held.")
    elif not gone:
        say("No budget was set.")
    _say_held(orders)
    say_effects(draft)


@budget.command()
@click.option("--json", "as_json", is_flag=True, help="For a program.")
def show(as_json: bool) -> None:
    """Say what is set, what is spent, and who is held.

    \b
    Example:
      cockpit budget show --json
    """
    orders, damage = orders_in_force()
    if orders is None:
        raise CockpitError(damage)
    overview = Overview(orders)
    await_flags(overview)
    if as_json:
        print_json(budget_view.data(overview, damage))
    else:
        budget_view.show(overview, damage)


@budget.command()
@click.option(
    "--lines", "-n", type=click.IntRange(1), default=30, show_default=True, help="The last so many."
)
@click.option("--json", "as_json", is_flag=True, help="For a program.")
def log(lines: int, as_json: bool) -> None:
    """List what was ordered and what the guard did, with time, reason and outcome.

    \b
    Example:
      cockpit budget log -n 10
    """
    entries = actions.Reader().entries()[-lines:]
    if as_json:
        print_json({"actions": list(map(budget_view.entry_data, entries))})
    else:
        budget_view.show_log(entries)
