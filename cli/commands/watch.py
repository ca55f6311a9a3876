"""`cockpit watch`."""

import os
import signal
import sys
import time
from collections.abc import Callable
from functools import cache

import click

from ...config import paths
from ...config.errors import CockpitError
from ...config.options import OPTIONS
from ...config.prices import Prices
from ...config.reader import read_settings
from ...guard.amounts import parse_usd
from ...guard.rules import Action, Budget
from ...guard.status import GuardStatus
from ...install.apply_rules import changing
from ...reports.changes import changes, totals
from ...reports.snapshots import save_snapshot
from ...reports.target import find
from ...reports.team import Team
from ...reports.watch import TeamWatch, likeliest_team
from ...sessions.ref import SessionRef
from ...state import files, presence
from ...state.running import note_running
from .. import targets
from ..options import flag, parsed_by
from ..rule_changes import say_effects, set_budget, tell_cleared
from ..rule_options import action_of, budget_options
from ..views.output import can_show_a_screen, say
from ..views.report import print_report

_TOTALS_S = 10


def _log(text: str) -> None:
    click.echo(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}")


def _in_lines(watching: TeamWatch, team: Team, stuck_s: float) -> None:
    before, told = team.report(time.time(), stuck_s), (0.0, 0.0)
    print_report(before)
    while watching.goes_on(team, now := time.time()):
        team.refresh(now)
        report = team.report(now, stuck_s)
        for line in changes(before, report):
            _log(line)
        if report.cost_usd != told[1] and abs(now - told[0]) >= _TOTALS_S:
            _log(totals(report))
            told = (now, report.cost_usd)
        before = report
        time.sleep(1 - time.time() % 1)


def _on_screen(watching: TeamWatch, ref: SessionRef, stuck_s: float | None) -> None:
    from ...panes.app import App
    from ...panes.frame import Frame
    from ...panes.session_source import TeamSource

    App(Frame("team", stuck_after_s=stuck_s), TeamSource(ref, watching)).run()


def _until_it_ends(show: Callable[[], None]) -> int:
    """Returns the exit status. Ctrl+C is the usual way to leave; a second one ends the process at once."""

    def leave(number: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, leave)
    try:
        show()
    except SystemExit as ending:
        return 0 if ending.code == 128 + signal.SIGINT else int(ending.code or 0)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return 0


def _give_budget(team: Team, usd: float, action: Action, notify: bool) -> Budget:
    group = team.group
    if not group.running:
        raise CockpitError(f"{group.teams[0]} has ended, so it needs no budget")
    scope, name = ("team", group.teams[0]) if group.is_team else ("session", "")
    budget = Budget(scope, usd, action, notify, group.lead.id, name)
    set_budget(budget, group.has, keeps_action=not budget.acts)
    return budget


def _settle_budget(budget: Budget, has_ended: bool) -> None:
    """Removes the budget of an ended team. A spent one stays, so that a resumed session cannot spend on."""
    if not has_ended:
        say(f"The budget stays in force. `cockpit budget clear {budget.flags}` removes it.")
        return
    with changing() as draft:
        unspent = [each.budget for each in GuardStatus(draft.rules).budget_uses if not each.is_spent]
        gone = [each for each in unspent if each.id == budget.id]
        draft.rules.remove(gone)
    tell_cleared(gone, "the team has ended")
    say_effects(draft)


@click.command()
@click.argument("name", metavar="[TEAM]", required=False)
@click.option(
    "--budget",
    "usd",
    metavar="USD",
    help="Give the team this budget. Without --pause or --kill, it only warns.",
)
@budget_options
@click.option(
    "--stuck-timeout",
    "stuck_s",
    metavar="S",
    callback=parsed_by(OPTIONS["team.stuck_timeout_s"].parse),
    help="An agent is stuck after so long without progress.  [default: 180]",
)
@flag("--plain", help="Print a line for each change, for a log.")
@flag("--once", help="Print the table once and exit.")
def watch(
    name: str | None,
    usd: str | None,
    pause: bool,
    kill: bool,
    terminate: bool,
    notify: bool,
    stuck_s: float | None,
    plain: bool,
    once: bool,
) -> None:
    """Follow a team: its agents, tasks, messages and cost.

    TEAM is a team's name, or any name of one of its sessions. Without it, the team is found. When the
    team ends, or you leave with q or Ctrl+C, a snapshot is saved for `cockpit report` and `cockpit reuse`.
    With `--budget 10 --kill`, the team is stopped at $10, whether you still watch or not.

    \b
    Example:
      cockpit watch --once
    """
    if usd is None and (pause or kill or terminate or notify):
        raise click.UsageError("--pause, --kill, --terminate and --notify go with --budget USD")
    amount = None if usd is None else parse_usd(usd)
    settings = read_settings()
    prices, stuck_after_s = Prices(settings.prices), stuck_s or settings.team_stuck_timeout_s
    ref = find(name) if name is not None else likeliest_team(targets.of_this_window(), os.getcwd())
    watching, budget = TeamWatch(stuck_after_s, time.time()), None
    read_team = cache(lambda: Team(ref, prices, time.time()))  # The screen reads its own.
    is_drawn = not (plain or once) and can_show_a_screen()
    if amount is not None:
        budget = _give_budget(read_team(), amount, action_of(pause, kill, terminate), notify)
    elif files.stamp(paths.budgets_file()):
        presence.start_keeper()
    if once:
        print_report(read_team().whole_report(time.time(), stuck_after_s))
        return
    note_running("cockpit watch")
    if is_drawn:
        status = _until_it_ends(lambda: _on_screen(watching, ref, stuck_s))
    else:
        status = _until_it_ends(lambda: _in_lines(watching, read_team(), stuck_after_s))
    team = watching.team or read_team()
    team.refresh(now := time.time())
    report = team.whole_report(now, stuck_after_s)
    is_saved = save_snapshot(report)
    if status not in (128 + signal.SIGHUP, 128 + signal.SIGPIPE):  # Otherwise nobody reads the output.
        if not is_drawn:
            _log(totals(report))
        elif watching.has_ended:
            print_report(report)
        ended = f"{report.name} has ended. " if watching.has_ended else ""
        saved = f"Saved a snapshot: cockpit report {report.name}"
        say(ended + (saved if is_saved else "No snapshot was saved, since you had us forget it."))
        if budget:
            _settle_budget(budget, watching.has_ended)
    sys.exit(status)
