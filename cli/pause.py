"""`cockpit pause` and `cockpit resume`."""

import time

import click

from ..budget import actions
from ..budget.memory import Stop, recall
from ..budget.orders import Orders, Pause
from ..budget.overview import Overview
from ..budget.standings import crew_title
from ..budget.stopper import CHECKED_WITHIN_S
from ..config.errors import CockpitError
from ..install.ordering import changing
from ..model import finder
from ..model.crew import Crew
from ..model.meter import Meter
from . import targets
from .budget_view import say_outcomes
from .keyed import answering, key_option
from .ordering import action_of, say_effects, stop_options, warn_of_obstacles
from .output import say

_session_option = click.option(
    "--session", metavar="ID", help="Or its start.  [default: this window's, this folder's, the newest]"
)


def _one_scope(session: str | None, everyone: bool) -> None:
    if everyone and session is not None:
        raise click.UsageError("give either --session or --all")


def _checked(order: Pause, clients: list[Meter]) -> list[Stop]:
    """Waits until the guard has sent its keys, and has looked at what came of them."""
    deadline, pids = time.monotonic() + 3 * CHECKED_WITHIN_S, [meter.known.pid for meter in clients]
    found: dict[int, Stop] = {}
    while True:
        found |= {stop.pid: stop for stop in recall().stops.values() if stop.pid in pids}
        done = [stop for stop in found.values() if order.id in stop.served and stop.outcomes is not None]
        if len(done) >= len(set(pids)) or time.monotonic() > deadline:
            return sorted(done, key=lambda stop: pids.index(stop.pid))
        time.sleep(0.05)


def _started_by(clients: list[Meter], overview: Overview) -> list[str]:
    """Such as a `claude -p` in a Bash call."""
    return [
        crew_title(crew)
        for crew in overview.census.crews
        if crew.live and crew.lead not in clients and (process := crew.lead.known.process())
        if any(process.runs_under(meter.known.pid) for meter in clients)
    ]


@click.command()
@_session_option
@click.option("--all", "everyone", is_flag=True, help="Every session, also those that start meanwhile.")
@stop_options
@key_option
def pause(session: str | None, everyone: bool, kill: bool, terminate: bool, key_pane: str | None) -> None:
    """Hold a session and its team at their next step.

    Nothing is lost: `cockpit resume` lets them go on where they were. A turn that --kill interrupted
    needs a new prompt.

    \b
    Example:
      cockpit pause --all
    """
    _one_scope(session, everyone)
    with answering(key_pane):
        order = Pause(
            action_of(True, kill, terminate), "" if everyone else targets.running(session, key_pane).id
        )
        with changing() as draft:  # Before anything slow.
            orders = draft.orders
            orders.pauses = [*(each for each in orders.pauses if each.session != order.session), order]
        overview = Overview(orders)
        cause = next(each for each in overview.causes if each.order_id == order.id)
        crews = dict.fromkeys(overview.crew_of(meter.id) for meter in cause.clients)
        names = ", ".join(map(crew_title, crews))
        whom = f"all sessions ({names or 'none is running'})" if everyone else names
        actions.record(order.action, "by you", f"paused {whom}", [meter.id for meter in cause.clients])
        say(f"Paused {whom}. To go on: {cause.release}")
        if spared := _started_by(cause.clients, overview):
            say(
                f"It runs other sessions, which go on: {', '.join(spared)}. `--all` holds those too.",
                bold=True,
            )
        if order.action != "pause":
            stops = _checked(order, cause.clients)
            for stop in stops:
                if len(crews) > 1 and not overview.census.meters[stop.session].account.team:
                    say(f" {crew_title(overview.crew_of(stop.session))}")
                say_outcomes(stop.outcomes or [])
            if len(stops) < len(cause.clients):
                say("The guard is still checking. `cockpit budget show` will have the rest.")
        say_effects(draft)
        warn_of_obstacles(cause.clients, draft, everyone)


def _lift(orders: Orders, crew: Crew, alone: bool) -> list[str]:
    """The pauses that hold `crew`. If it is to go on `alone`, a pause of all only spares it."""
    lifted: list[str] = []
    for order in list(orders.pauses):
        if not order.session and any(map(crew.has, order.spared)):
            continue
        if not order.session and alone:
            order.spared.append(crew.lead.id)
            lifted.append(f"{crew_title(crew)}; the others stay paused")
        elif not order.session or crew.has(order.session):
            orders.pauses.remove(order)
            lifted.append(crew_title(crew) if order.session else "all sessions")
    return list(dict.fromkeys(lifted))


@click.command()
@_session_option
@click.option("--all", "everyone", is_flag=True, help="Lift every pause.")
@key_option
def resume(session: str | None, everyone: bool, key_pane: str | None) -> None:
    """Let paused agents go on where they were.

    With a single pause, that is the one that it lifts. A spent budget needs `cockpit budget raise`.

    \b
    Example:
      cockpit resume --all
    """
    _one_scope(session, everyone)
    with answering(key_pane):
        with changing() as draft:
            orders, crew = draft.orders, None
            if session is None and not key_pane and len(orders.pauses) > 1:  # Those of the ended go first.
                holding = {
                    cause.order_id for cause in Overview(orders).causes if cause.clients or cause.is_everyones
                }
                orders.pauses = [each for each in orders.pauses if each.id in holding] or orders.pauses[-1:]
            if session is not None or key_pane or (len(orders.pauses) > 1 and not everyone):
                known = finder.by_id(session) if session is not None else targets.running(pane=key_pane)
                crew = Overview(orders, [known.id]).crew_of(known.id)
                lifted = _lift(orders, crew, alone=session is not None)
            else:
                overview = Overview(orders)
                names = (each.session for each in orders.pauses)
                lifted = [crew_title(overview.crew_of(name)) if name else "all sessions" for name in names]
                orders.pauses = []
        for whom in dict.fromkeys(lifted):
            actions.record("resume", "by you", f"resumed {whom}", [crew.lead.id] if crew else [])
            say(f"Resumed {whom}.")
        own = [
            cause
            for cause in (Overview(orders).causes if orders.need_gate else ())
            if not cause.is_pause and any(not crew or crew.has(meter.id) for meter in cause.clients)
        ]
        held = " ".join(f"Still held: {cause.reason}. To go on: {cause.release}" for cause in own)
        if held:
            say(held, bold=True)
        elif not lifted and crew and orders.pauses:
            raise CockpitError(
                f"{crew_title(crew)} is not paused. `cockpit resume --all` lifts the other pauses"
            )
        elif not lifted:
            say("Nothing is paused.")
        say_effects(draft)
