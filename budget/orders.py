"""What the person has asked for: budgets and pauses. Commands write them, and the guard obeys."""

import fcntl
import os
import shlex
import uuid
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from ..config import paths
from ..config.errors import CockpitError
from ..config.user_files import write_whole
from ..model.documents import is_newer
from ..state import files
from ..text.clean import summary
from ..text.numbers import exact_money

VERSION = 1
Action = Literal["warn", "pause", "kill", "terminate"]  # Each does all that those before it do.
Scope = Literal["each", "session", "team", "daily", "limit"]
# The reason for a pause, on a pill and in the log. Stored reports and entries are known by these words.
PAUSED, PAUSED_BY_YOU = "paused", "paused by you"


def _new_id() -> str:
    return uuid.uuid4().hex[:12]


class Budget(Struct):
    scope: Scope
    amount: Annotated[float, Meta(gt=0)]  # Dollars; for a limit, percent.
    action: Action = "warn"
    notify: bool = False
    session: str = ""  # Of a session or a team: any session of it.
    team: str = ""
    window: Literal["", "5h", "7d"] = ""
    id: str = field(default_factory=_new_id)  # A raise keeps it.

    @property
    def acts(self) -> bool:
        return self.action != "warn"

    @property
    def title(self) -> str:
        return {
            "each": "each session",
            "session": f"session {summary(self.session[:8])}",
            "team": f"team {summary(self.team, 60)}",
            "daily": "the day",
            "limit": f"the {self.window} limit",
        }[self.scope]

    @property
    def pill_title(self) -> str:
        return {"daily": "day budget", "limit": f"{self.window} budget"}.get(self.scope, "budget")

    @property
    def flags(self) -> str:
        """What names it on a command line."""
        named = {"session": self.session[:8], "team": self.team, "limit": self.window}.get(self.scope)
        return f"--{self.scope} {shlex.quote(summary(named, 60))}" if named else f"--{self.scope}"

    def has_scope_of(self, other: "Budget", is_of_its_crew: Callable[[str], bool] | None = None) -> bool:
        """A session and its team are one scope."""
        if self.session and other.session:
            return is_of_its_crew(self.session) if is_of_its_crew else self.session == other.session
        return (self.scope, self.window) == (other.scope, other.window)

    def spell(self, figure: float) -> str:
        return f"{figure:.4g}%" if self.scope == "limit" else exact_money(figure)


class Pause(Struct):
    action: Action = "pause"
    session: str = ""  # Empty for all.
    spared: list[str] = []  # Sessions that were resumed out of a pause of all.
    id: str = field(default_factory=_new_id)


class Orders(Struct):
    v: int = VERSION
    revision: str = ""  # Another after each change.
    budgets: list[Budget] = []
    pauses: list[Pause] = []
    profiles: list[str] = []  # Where sessions are looked for, besides those that hooks tell of.

    @property
    def need_gate(self) -> bool:
        return bool(self.pauses) or any(budget.acts for budget in self.budgets)

    @property
    def await_sessions(self) -> bool:
        """Whether one would act on a session that starts later, which may run no hook to start the keeper."""
        return any(each.acts and not each.session for each in self.budgets)

    def remove(self, budgets: list[Budget]) -> None:
        self.budgets = [each for each in self.budgets if each not in budgets]


class DamagedError(CockpitError):
    pass


def _read(path: str) -> Orders:
    try:
        data = files.read(path).decode("utf-8-sig")
        if is_newer(data, VERSION):
            raise CockpitError(f"{path} was written by a newer agent-cockpit; upgrade this one")
        return msgspec.json.decode(data, type=Orders)
    except FileNotFoundError:
        return Orders()
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedError(f"{path} is damaged ({error})") from None


def read_orders() -> Orders:
    return _read(paths.budgets_file())


def _last_good_path() -> str:
    return f"{paths.state_dir()}/budgets.last-good.json"


def last_good_orders() -> Orders | None:
    with suppress(CockpitError, OSError):
        return _read(_last_good_path()) if files.stamp(_last_good_path()) else None
    return None


def keep_last_good(orders: Orders) -> None:
    """A copy, which stands in while the file itself cannot be read."""
    if not (orders.budgets or orders.pauses):
        files.remove(_last_good_path())
    elif orders != last_good_orders():
        write_whole(_last_good_path(), msgspec.json.encode(orders) + b"\n")


def orders_in_force() -> tuple[Orders | None, str]:
    """With what is wrong with their file, if anything. None when there is no good copy either."""
    try:
        return read_orders(), ""
    except (CockpitError, OSError) as error:
        orders = last_good_orders()
        effect = "The last good rules hold" if orders else "No budget is enforced"
        way_out = (
            "`cockpit budget set` writes it again, and " if orders and isinstance(error, DamagedError) else ""
        )
        return (
            orders,
            f"{error}. {effect}. {way_out}`cockpit budget clear` sets it aside and releases every hold",
        )


@contextmanager
def locked() -> Generator[None]:
    """One command at a time changes the orders, and the gate with them."""
    descriptor = files.open_private(f"{paths.state_dir()}/budgets.lock", os.O_RDWR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def write_orders(orders: Orders) -> None:
    """With none left there is no file, and the keeper loads no guard."""
    orders.revision = _new_id()
    if orders.budgets or orders.pauses:
        write_whole(paths.budgets_file(), msgspec.json.format(msgspec.json.encode(orders)) + b"\n")
    else:
        files.remove(paths.budgets_file())
    keep_last_good(orders)
