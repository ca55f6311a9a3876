"""The rules that the user has set: budgets and pauses. Commands write them, and the guard enforces them."""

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
from ..sessions.projects import is_within
from ..sessions.spend.reported import day_of
from ..state import files
from ..system.versioned_json import DamagedError, decode_document
from ..text.clean import summary
from ..text.ids import short_id
from ..text.numbers import exact_money
from ..text.times import period_around

VERSION = 2  # Version 1 has fewer scopes and fields, and reads as it is.
Action = Literal["warn", "pause", "kill", "terminate"]  # Each action includes those before it.
Scope = Literal["each", "session", "team", "daily", "weekly", "monthly", "limit"]
# The reason for a pause, on a pill and in the log. Stored reports and entries are matched by these words.
PAUSED, PAUSED_BY_YOU = "paused", "paused by you"
A_BUDGETS_HOLD = "the budget for "  # How the reason for such a hold begins. Matched likewise.
LOOP = "loop"  # The id of the rule for loops.


_PERIODS = {"daily": "day", "weekly": "week", "monthly": "month"}


def new_id() -> str:
    return uuid.uuid4().hex[:12]


class Budget(Struct):
    scope: Scope
    amount: Annotated[float, Meta(gt=0)]  # Dollars; for a limit, percent.
    action: Action = "warn"
    notify: bool = False
    session: str = ""  # For the scopes `session` and `team`: any session of the group.
    team: str = ""
    window: Literal["", "5h", "7d"] = ""
    id: str = field(default_factory=new_id)  # Stays the same when the budget is raised.
    project: str = ""  # It then covers only the sessions that began in this folder.
    spared: list[str] = []  # The sessions that a budget on a limit does not hold.
    raised_from: str = ""  # The id of the general budget of which this is one session's raised copy.
    stands_alone: bool = False  # It replaces a general budget that holds, although it only warns.

    @property
    def is_periodic(self) -> bool:
        return self.scope in _PERIODS

    def period(self, now: float) -> tuple[float, float]:
        """The start and the end of the present day, week or month."""
        return period_around(now, _PERIODS[self.scope])

    def days(self, now: float) -> tuple[str, str]:
        return day_of(self.period(now)[0]), day_of(now)

    def covers_one_of(self, folders: list[str]) -> bool:
        return not self.project or any(is_within(folder, self.project) for folder in folders)

    def replaces(self, other: "Budget") -> bool:
        """Whether this is a session's or a project's own budget, which stands in for the other there."""
        is_narrower = self.scope == other.scope == "each" and len(self.project) > len(other.project)
        is_own = bool(self.session) and self is not other
        return (is_own or is_narrower) and (self.acts or self.stands_alone or not other.acts)

    @property
    def acts(self) -> bool:
        return self.action != "warn"

    @property
    def _in_project(self) -> str:
        return self.project and f" in {summary(os.path.basename(self.project) or self.project, 60)}"

    @property
    def title(self) -> str:
        return {
            "each": "each session",
            "session": f"session {summary(short_id(self.session))}",
            "team": f"team {summary(self.team, 60)}",
            "limit": f"the {self.window} limit",
        }.get(self.scope, f"the {_PERIODS.get(self.scope)}") + self._in_project

    @property
    def present_title(self) -> str:
        period = "today" if self.scope == "daily" else f"this {_PERIODS.get(self.scope)}"
        return period + self._in_project if self.is_periodic else self.title

    @property
    def label(self) -> str:
        but = ", ".join(summary(short_id(name)) for name in self.spared)
        raised = " (raised)" * bool(self.raised_from)
        return f"{self.spell(self.amount)} for {self.title}{raised}{but and f', except {but}'}"

    @property
    def pill_title(self) -> str:
        return f"{_PERIODS.get(self.scope, self.window)} budget".strip()

    @property
    def flags(self) -> str:
        """The command-line flags that name this budget."""
        named = {"session": short_id(self.session), "team": self.team, "limit": self.window}.get(self.scope)
        flag = f"--{self.scope} {shlex.quote(summary(named, 60))}" if named else f"--{self.scope}"
        return f"{flag} --project {shlex.quote(self.project)}" if self.project else flag

    def has_scope_of(self, other: "Budget", is_of_its_group: Callable[[str], bool] | None = None) -> bool:
        """A session and its team are one scope."""
        if self.session and other.session:
            return is_of_its_group(self.session) if is_of_its_group else self.session == other.session
        return (self.scope, self.window, self.project) == (other.scope, other.window, other.project)

    def spell(self, figure: float) -> str:
        return f"{figure:.4g}%" if self.scope == "limit" else exact_money(figure)


class Pause(Struct):
    action: Action = "pause"
    session: str = ""  # Empty for a pause of all sessions.
    spared: list[str] = []  # Sessions that were resumed out of a pause of all.
    id: str = field(default_factory=new_id)


class Rules(Struct):
    v: int = VERSION
    revision: str = ""  # A new id after each change.
    budgets: list[Budget] = []
    pauses: list[Pause] = []
    profiles: list[str] = []  # Where to look for sessions, besides the profiles that hooks report.
    loop: Annotated[int, Meta(ge=0)] = 0  # An agent is held after this many failures of one call.
    loops_resumed: dict[str, float] = {}  # By session: failures up to this time no longer count.

    @property
    def is_empty(self) -> bool:
        return not (self.budgets or self.pauses or self.loop)

    @property
    def sessions(self) -> list[str]:
        """The sessions that a rule names."""
        rules = (*self.budgets, *self.pauses)
        return [name for rule in rules for name in (rule.session, *rule.spared) if name]

    def counts_from(self, now: float) -> float | None:
        """The start of the longest period that a budget counts."""
        return min((each.period(now)[0] for each in self.budgets if each.is_periodic), default=None)

    @property
    def need_gate(self) -> bool:
        return bool(self.pauses or self.loop) or any(budget.acts for budget in self.budgets)

    @property
    def await_sessions(self) -> bool:
        """Whether a rule would act on a later session, which may run no hook that starts the keeper."""
        return any(each.acts and not each.session for each in self.budgets)

    def remove(self, budgets: list[Budget]) -> None:
        """A general budget takes its raised copies along."""
        gone = {each.id for each in budgets}
        self.budgets = [each for each in self.budgets if each not in budgets and each.raised_from not in gone]


def read_rules() -> Rules:
    with suppress(FileNotFoundError):
        return decode_document(paths.budgets_file(), Rules, VERSION)
    return Rules()


def last_good_rules() -> Rules | None:
    with suppress(CockpitError, OSError):
        return decode_document(paths.last_good_budgets_file(), Rules, VERSION)
    return None


def keep_last_good(rules: Rules) -> None:
    """Keeps a copy of the rules, which is used while their own file cannot be read."""
    if rules.is_empty:
        files.remove(paths.last_good_budgets_file())
    elif rules != last_good_rules():
        write_whole(paths.last_good_budgets_file(), msgspec.json.encode(rules) + b"\n")


def rules_in_force() -> tuple[Rules | None, str]:
    """The rules, and what is wrong with their file. The rules are None if there is no good copy either."""
    try:
        return read_rules(), ""
    except (CockpitError, OSError) as error:
        rules = last_good_rules()
        effect = "The last good rules hold" if rules else "No budget is enforced"
        can_mend = rules and isinstance(error, DamagedError)
        way_out = "`cockpit budget set` writes it again, and " if can_mend else ""
        way_out += "`cockpit budget clear` sets it aside and releases every hold"
        return rules, f"{error}. {effect}. {way_out}"


@contextmanager
def locked() -> Generator[None]:
    """Lets only one command at a time change the rules and the gate."""
    with open(files.open_private(f"{paths.state_dir()}/budgets.lock", os.O_RDWR)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def write_rules(rules: Rules) -> None:
    """Removes the file when no rule is left, so that the keeper loads no guard."""
    rules.v, rules.revision = VERSION, new_id()
    if not rules.is_empty:
        write_whole(paths.budgets_file(), msgspec.json.format(msgspec.json.encode(rules)) + b"\n")
    else:
        files.remove(paths.budgets_file())
    keep_last_good(rules)
