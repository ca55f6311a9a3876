"""`cockpit watch`."""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import cast

import click

from ..budget.amounts import parse_usd
from ..budget.orders import Action, Budget
from ..budget.overview import Overview
from ..config import paths
from ..config.errors import CockpitError
from ..config.options import OPTIONS
from ..config.prices import Prices
from ..config.reader import read_settings
from ..install.ordering import changing
from ..model.known import Known
from ..reports.changes import changes, totals
from ..reports.finding import find
from ..reports.snapshots import save_snapshot
from ..reports.team import Team
from ..reports.watching import Watching, likeliest_team
from ..state import files, presence
from ..state.running import note_running
from . import targets
from .ordering import action_of, budget_options, say_effects, set_budget, tell_cleared
from .output import can_show_a_screen, say
from .report_view import print_report

_TOTALS_S = 10


def _seconds(_context: click.Context, _parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return cast("float", OPTIONS["team.stuck_timeout_s"].parse(text))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _log(text: str) -> None:
    click.echo(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}")


def _in_lines(watching: Watching, team: Team, stuck_s: float) -> None:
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


def _on_screen(watching: Watching, known: Known, stuck_s: float | None) -> None:
    from ..panes.app import App
    from ..panes.desk import Desk
    from ..panes.watch_host import WatchHost

    App(Desk("team", stuck_after_s=stuck_s), WatchHost(known, watching)).run()


def _until_it_ends(show: Callable[[], None]) -> int:
    """Returns the exit status. Ctrl+C is the usual way to leave; after it, a second one ends us at once."""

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
    crew = team.crew
    if not crew.live:
        raise CockpitError(f"{crew.teams[0]} has ended, so it needs no budget")
    scope, name = ("team", crew.teams[0]) if crew.is_team else ("session", "")
    budget = Budget(scope, usd, action, notify, crew.lead.id, name)
    set_budget(budget, crew.has, keeps_action=True)
    return budget


def _settle_budget(budget: Budget, has_ended: bool) -> None:
    """One that was spent stays, so that a resumed session does not go on spending unasked."""
    if not has_ended:
        say(f"The budget stays in force. `cockpit budget clear {budget.flags}` removes it.")
        return
    with changing() as draft:
        unspent = [each.budget for each in Overview(draft.orders).standings if not each.is_spent]
        gone = [each for each in unspent if each.id == budget.id]
        draft.orders.remove(gone)
    tell_cleared(gone, "the team has ended")
    say_effects(draft)


@click.command()
@click.argument("name", metavar="[TEAM]", required=False)
@click.option(
    "--budget", "usd", metavar="USD", help="Give the team this budget, as `cockpit budget set` does."
)
@budget_options
@click.option(
    "--stuck-timeout",
    "stuck_s",
    metavar="S",
    callback=_seconds,
    help="An agent is stuck after so long without progress.  [default: 180]",
)
@click.option("--plain", is_flag=True, help="Print a line for each change, for a log.")
@click.option("--once", is_flag=True, help="Print the table once and exit.")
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

    TEAM is a team's name or a session's id, or the start of one. Without it, the team is found. When the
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
    known = find(name) if name is not None else likeliest_team(targets.of_this_window(), os.getcwd())
    watching, team, budget = Watching(stuck_after_s, time.time()), None, None
    is_drawn = not (plain or once) and can_show_a_screen()
    if amount is not None:
        team = Team(known, prices, time.time())
        budget = _give_budget(team, amount, action_of(pause, kill, terminate), notify)
    elif files.stamp(paths.budgets_file()):
        presence.start_keeper()
    if once:
        print_report((team or Team(known, prices, time.time())).whole_report(time.time(), stuck_after_s))
        return
    note_running("cockpit watch")
    status = _until_it_ends(
        lambda: (
            _on_screen(watching, known, stuck_s)
            if is_drawn
            else _in_lines(watching, team or Team(known, prices, time.time()), stuck_after_s)
        )
    )
    team = watching.team or team or Team(known, prices, time.time())
    team.refresh(now := time.time())
    report = team.whole_report(now, stuck_after_s)
    is_saved = save_snapshot(report)
    if status not in (128 + signal.SIGHUP, 128 + signal.SIGPIPE):  # Else nobody reads on.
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
