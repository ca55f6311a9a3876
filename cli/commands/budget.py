"""`cockpit budget`."""

import os
import re
from typing import Any, get_args

import click

from ...config.errors import CockpitError
from ...guard import audit_log
from ...guard.amounts import parse_budget, parse_limit, parse_window, split_budget
from ...guard.raising import drop_old_copies, listed, raise_by, to_raise
from ...guard.rules import Budget, Rules, Scope, rules_in_force
from ...guard.status import GuardStatus
from ...install.apply_rules import await_flags, changing
from ...reports.target import find_session
from ...sessions.lookup import Names
from ...sessions.projects import project_of
from ...text.clean import printable
from .. import targets
from ..errors import Group
from ..options import flag, json_option, options, session_option
from ..rule_changes import say_effects, set_budget, set_loop, tell_cleared
from ..rule_options import action_of, budget_options
from ..tmux_key import answering, key_option
from ..views import budget as budget_view
from ..views.output import print_json, say

_TAKES_MINUS = {"ignore_unknown_options": True}  # So that -5 is a wrong amount, and no unknown option.
_scope_options = options(
    flag("--each", help="Each session, with its team, its forks and the sessions that it starts."),
    session_option("One session, in place of the budget for each."),
    click.option("--team", metavar="NAME", help="One team."),
    flag("--daily", help="All sessions together, until local midnight."),
    flag("--weekly", help="All sessions together, until Monday."),
    flag("--monthly", help="All sessions together, until the first of the month."),
    click.option("--project", metavar="DIR", help="Only the sessions in this folder and its worktrees."),
)


def _project(folder: str, must_exist: bool) -> str:
    path = os.path.realpath(os.path.expanduser(folder))
    if not folder.strip() or path != printable(path) or (must_exist and not os.path.isdir(path)):
        raise CockpitError(f"--project needs a folder, and {folder[:200]!r} is none")
    return main if os.path.isdir(main := project_of(path)) else path


def _with_named(scope: dict[str, Any], named: dict[str, Any], typed: str) -> dict[str, Any]:
    """`80% --weekly` is of the weekly limit, unless the amount names the other."""
    is_weekly = ("%" in typed or "limit" in named) and scope["weekly"] and "5h" not in typed.lower()
    return scope | ({"limit": "7d", "weekly": False} if is_weekly else named)


def _scope(flags: dict[str, Any], is_new: bool = False) -> Budget | None:
    """A budget with the scope that the flags name and no amount yet; None if they name no scope."""
    given = [name for name in get_args(Scope) if flags[name] not in (None, False)]
    if len(given) > 1:
        raise click.UsageError(f"a budget has one scope: --{' or --'.join(given)}")
    if flags["project"] is not None and {"session", "team"} & set(given):
        raise click.UsageError(f"give either --project or --{given[0]}")
    if "session" in given:
        return Budget("session", 1, session=find_session(flags["session"]).id)
    if "team" in given:
        lead = (names := Names()).find(flags["team"], "team", or_its_group=True)
        return Budget("team", 1, session=lead.id, team=names.team_of(flags["team"], lead))
    project = "" if flags["project"] is None else _project(flags["project"], is_new)
    if "limit" in given:
        return Budget("limit", 1, window=parse_window(flags["limit"]), project=project)
    return Budget(given[0] if given else "each", 1, project=project) if given or project else None


def _of_scope(wanted: Budget, rules: Rules, flags: dict[str, Any]) -> list[Budget]:
    has = GuardStatus(rules, [wanted.session]).group_of(wanted.session).has if wanted.session else None
    found = [each for each in rules.budgets if each.has_scope_of(wanted, has)]
    if wanted.scope == "each" and not flags["each"]:  # `--project` alone means all of that project's.
        found = [each for each in rules.budgets if each.project == wanted.project]
    if found:
        return found
    others = f"; there is {listed(rules.budgets)}" if rules.budgets else ""
    raise CockpitError(f"{wanted.title} has no budget of its own{others}")


class _Budget(Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`cockpit budget 5` is short for `cockpit budget set 5`."""
        if args[:1] and args[0].lower() in ("off", "none", "remove", "unset", "delete", "reset"):
            raise click.UsageError("`cockpit budget clear` removes budgets", ctx)
        is_short = args and args[0] not in ("-h", "--help") and not re.fullmatch(r"[A-Za-z]+", args[0])
        return super().parse_args(ctx, ["set", *args] if is_short else args)


@click.group(cls=_Budget)
def budget() -> None:
    """Set what may be spent, and what happens then.

    An amount alone is short for `set`: 5 for each session, 20/day, 100/week, 300/month, or 80% of the
    5-hour limit.

    \b
    Examples:
      cockpit budget 5
      cockpit budget show
    """


@budget.command("set", context_settings=_TAKES_MINUS)
@click.argument("words", metavar="[USD]", nargs=-1)
@budget_options
@flag("--warn", "only_warn", help="Only warn, and hold nothing.")
@_scope_options
@click.option("--limit", metavar="5h:90", help="A share of the plan's 5h or 7d limit, in place of dollars.")
@click.option(
    "--except", "spared", metavar="SESSION", multiple=True, help="Keep the rest of the limit for it."
)
@click.option(
    "--loop",
    type=click.IntRange(2, 1000),
    metavar="N",
    help="Hold an agent that fails the same way N times running.",
)
def set_(
    words: tuple[str, ...],
    pause: bool,
    kill: bool,
    terminate: bool,
    notify: bool,
    only_warn: bool,
    spared: tuple[str, ...],
    loop: int | None,
    **scope: Any,
) -> None:
    """Set a budget. With no scope, each session has it, together with its team.

    A request that would pass it is held until you raise it. It warns at 60, 80 and 90%. A new amount
    alone keeps the --kill or --terminate of the budget that it replaces.

    \b
    Examples:
      cockpit budget set 10
      cockpit budget set 50/day --kill
      cockpit budget set --limit 5h:90
      cockpit budget set --loop 5
    """
    usd, limit = " ".join(words) if words else None, scope["limit"]
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    if loop:
        if words or spared or any((pause, kill, terminate, notify, only_warn, *scope.values())):
            raise click.UsageError(
                "--loop is for every session, and stands alone; set a budget apart from it"
            )
        set_loop(loop)
        return
    if usd is None and limit is None:
        raise click.UsageError(
            "give an amount, such as 10 (a shell swallows $5: leave the $ out), or --limit"
        )
    if usd is not None and limit is not None:
        raise click.UsageError("give either an amount or --limit; set them one after the other to have both")
    if only_warn and (pause or kill or terminate):
        raise click.UsageError("give either --warn or an action that stops")
    amount, named = parse_budget(usd) if usd is not None else (parse_limit(limit or "")[1], {})
    new = _scope(_with_named(scope, named, usd or ""), True) or Budget("each", 1)
    if spared and new.scope != "limit":
        raise click.UsageError("--except goes with a share of a limit, such as --limit 5h:80")
    new.amount, new.action, new.notify = amount, action_of(not only_warn, kill, terminate), notify
    new.spared = list(dict.fromkeys(find_session(name).id for name in spared))
    new.stands_alone = only_warn and bool(new.session or new.project)
    same_group = GuardStatus(Rules(), [new.session]).group_of(new.session).has if new.session else None
    set_budget(new, same_group, keeps_action=not (only_warn or pause or kill or terminate))


@budget.command("raise", context_settings=_TAKES_MINUS)
@click.argument("usd")
@_scope_options
@click.option("--limit", metavar="5h|7d", help="The budget on this limit. The amount is then in points.")
@click.option("--holding", "held", metavar="SESSION", hidden=True)
@key_option
def raise_(usd: str, key_pane: str | None, held: str | None, **scope: Any) -> None:
    """Add to a budget. What it held goes on.

    With no scope, it raises those that are spent. A session that the budget for each session holds is
    raised alone; --each raises that budget itself.

    \b
    Example:
      cockpit budget set 10 && cockpit budget raise 5
    """
    with answering(key_pane):
        (usd, named), typed = split_budget(usd), usd
        wanted = _scope(scope := _with_named(scope, named, typed))
        here = targets.running(pane=key_pane).id if key_pane else held or (wanted.session if wanted else "")
        with changing() as draft:
            rules = draft.rules
            if wanted and not wanted.session:
                told = raise_by(usd, [*_of_scope(wanted, rules, scope)], rules)
            else:
                status = GuardStatus(rules, [here] if here else [])
                told = raise_by(usd, to_raise(status, here, is_own=bool(wanted)), rules)
                drop_old_copies(status)
        for text, each in told:
            audit_log.record("raise", "by you", f"raised {text}", [each.session])
            say(f"Raised {text}.")
        _say_held(rules, held or "")
        say_effects(draft)


def _say_held(rules: Rules, session_id: str = "") -> None:
    status = GuardStatus(rules)
    for each in status.hold_reasons if rules.need_gate else ():
        if titles := status.titles_of([one for one in each.clients if session_id in ("", one.id)]):
            say(f"Still held: {', '.join(titles)} ({each.brief}). To go on: {each.release}", bold=True)


@budget.command()
@click.argument("words", metavar="", nargs=-1)
@_scope_options
@click.option("--limit", metavar="5h|7d", help="The budget on this limit.")
@flag("--loop", help="The rule that holds a looping agent.")
def clear(words: tuple[str, ...], loop: bool, **scope: Any) -> None:
    """Remove every budget, or the one that is named. What it held goes on.

    \b
    Example:
      cockpit budget clear
    """
    if words:
        raise click.UsageError("name the budget by its scope, such as --daily, --each or --session NAME")
    wanted = _scope(scope)
    with changing(even_if_damaged=not (wanted or loop)) as draft:
        rules = draft.rules
        gone = _of_scope(wanted, rules, scope) if wanted else [] if loop else rules.budgets
        rules.remove(gone)
        if had_loop := bool(rules.loop and (loop or not wanted)):
            rules.loop, rules.loops_resumed = 0, {}
    tell_cleared(gone)
    if had_loop:
        audit_log.record("clear", "by you", "cleared the rule for loops")
        say("Cleared the rule for loops.")
    if draft.set_aside and not (wanted or loop):
        audit_log.record("clear", "by you", f"set aside {draft.set_aside}")
        say(f"The budgets could not be read. They are now in {draft.set_aside}, and nothing is held.")
    elif not (gone or had_loop):
        say("No rule for loops was set." if loop else "No budget was set.")
    _say_held(rules)
    say_effects(draft)


@budget.command()
@json_option
def show(as_json: bool) -> None:
    """Say what is set, what is spent, and who is held.

    \b
    Example:
      cockpit budget show --json
    """
    rules, damage = rules_in_force()
    if rules is None:
        raise CockpitError(damage)
    status = GuardStatus(rules)
    await_flags(status)
    if as_json:
        print_json(budget_view.data(status, damage))
    else:
        budget_view.show(status, damage)


@budget.command()
@click.option(
    "--lines", "-n", type=click.IntRange(1), default=30, show_default=True, help="The last so many."
)
@json_option
def log(lines: int, as_json: bool) -> None:
    """List each change to the rules and what the guard did, with time, reason and outcome.

    \b
    Example:
      cockpit budget log -n 10
    """
    entries = audit_log.Reader().entries()[-lines:]
    if as_json:
        print_json({"actions": list(map(budget_view.entry_data, entries))})
    else:
        budget_view.show_log(entries)
