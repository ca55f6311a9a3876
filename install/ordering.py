"""Changes the orders, and with them the gate, the flags and the keeper."""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from ..budget.memory import recall
from ..budget.orders import (
    DamagedError,
    Orders,
    last_good_orders,
    locked,
    orders_in_force,
    read_orders,
    write_orders,
)
from ..budget.overview import Overview
from ..config import paths
from ..config.errors import CockpitError
from ..model.known import live_sessions
from ..state import files, holds, presence
from . import gate, records

_PATIENCE_S = 8.0


@dataclass
class Draft:
    orders: Orders
    gate_added: list[str] = field(default_factory=list[str])  # To these settings files.
    gate_removed: list[str] = field(default_factory=list[str])
    problems: list[str] = field(default_factory=list[str])
    set_aside: str = ""  # Where a damaged file of orders went.


def _begin(even_if_damaged: bool) -> Draft:
    """A damaged file is set aside. The last good orders take its place, unless all are to be cleared."""
    try:
        return Draft(read_orders())
    except CockpitError as error:
        orders = (
            Orders() if even_if_damaged else last_good_orders() if isinstance(error, DamagedError) else None
        )
        if orders is None:
            raise CockpitError(orders_in_force()[1]) from None
        aside = f"{paths.budgets_file()}.{time.strftime('%Y%m%d-%H%M%S')}.unread"
        files.replace(aside, files.read(paths.budgets_file()))
        mended = f"{error}. It is kept as {aside}, and the last good rules were taken instead."
        return Draft(orders, set_aside=aside, problems=[] if even_if_damaged else [mended])


def _profiles(orders: Orders) -> list[str]:
    """This one, and every other in which a session runs or we are installed."""
    installed = (record.settings for record in records.all_records())
    others = [
        *orders.profiles,
        *(known.profile for known in live_sessions(orders.profiles)),
        *(os.path.dirname(path) for path in installed if path.endswith("/settings.json")),
    ]
    # A record has the real path, which for a linked file is not in a profile at all.
    real = [each for each in others if os.path.isdir(f"{each}/projects") or os.path.isdir(f"{each}/sessions")]
    return list({os.path.realpath(each): each for each in reversed([paths.profile(), *real])}.values())[::-1]


def _apply(draft: Draft) -> None:
    orders = draft.orders
    orders.profiles = _profiles(orders)
    for profile in orders.profiles if orders.need_gate else ():  # First, so that no key precedes the gate.
        try:
            draft.gate_added += filter(None, [gate.add(profile)])
        except (CockpitError, OSError) as error:
            draft.problems.append(f"the gate cannot be added, so nothing can be held there: {error}")
    write_orders(orders)
    if orders.budgets or orders.pauses:
        presence.start_keeper()
    if not orders.need_gate:
        holds.release_all()
        for path in gate.places():
            try:
                draft.gate_removed += [path] * gate.remove(path)
            except (CockpitError, OSError) as error:
                draft.problems.append(f"the gate holds nothing any more, but cannot be taken out: {error}")


@contextmanager
def changing(even_if_damaged: bool = False) -> Generator[Draft]:
    """An error inside leaves all as it was."""
    with locked():
        draft = _begin(even_if_damaged)
        yield draft
        _apply(draft)


def has_orders() -> bool:
    """Or what is left of any."""
    return bool(
        os.path.exists(paths.budgets_file()) or holds.flag_names() or records.all_records(records.GATES)
    )


def is_obeyed(orders: Orders) -> bool:
    """Waits until the guard has acted on these orders, or on later ones."""
    deadline = time.monotonic() + _PATIENCE_S
    while (present := (orders_in_force()[0] or Orders()).revision) and recall().revision not in (
        orders.revision,
        present,
    ):
        if time.monotonic() > deadline:
            return False
        presence.start_keeper()  # One that was just leaving has missed them.
        time.sleep(0.05)
    return True


def await_flags(overview: Overview) -> None:
    """Starts the keeper if it is needed, and gives it a moment to set the holds that are due."""
    due = [meter.known for cause in overview.causes for meter in cause.clients]
    deadline = time.monotonic() + _PATIENCE_S / 2
    with suppress(OSError):
        if due or overview.orders.await_sessions:
            presence.start_keeper()
    while time.monotonic() < deadline and not holds.why_unwritable():
        if all(holds.is_held(known.pid, known.profile, time.time()) for known in due):
            return
        time.sleep(0.05)
