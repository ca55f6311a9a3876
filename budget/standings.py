"""How each budget stands, and whom that holds. Nothing here has effects."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..config import paths
from ..config.prices import GUESSED_AS
from ..model.crew import Crew
from ..model.meter import Meter
from ..model.readings import day_of
from ..state.holds import Hold
from ..state.limits import WINDOWS, Limit, limit_path
from ..state.slow import Gauge, budget_percent
from ..text.clean import summary
from ..text.numbers import money
from ..text.times import midnight
from .orders import PAUSED, PAUSED_BY_YOU, Action, Budget, Orders, Pause
from .reach import blind_spot_of

Limits = dict[str, tuple[float, float]]  # By window and profile: percent, and when it resets.


@dataclass
class Standing:
    budget: Budget
    subject: str  # A crew, a day, or a profile's window: each has its own warnings.
    used: float | None  # None for a limit that no session has reported.
    crews: list[Crew]
    until: float = 0.0  # When it begins again from nothing.
    profile: str = ""

    @property
    def percent(self) -> float:
        return budget_percent(self.used or 0, self.budget.amount)

    @property
    def is_spent(self) -> bool:
        return self.percent >= 100

    @property
    def live(self) -> list[Meter]:
        return [meter for crew in self.crews for meter in crew.live]

    @property
    def title(self) -> str:
        scope = self.budget.scope
        if scope == "each":
            return crew_title(self.crews[0])
        return "today" if scope == "daily" else self.budget.title

    @property
    def figures(self) -> str:
        budget = self.budget
        used = budget.spell(self.used or 0) if budget.scope == "limit" else money(self.used or 0)
        return f"{used} of {budget.spell(budget.amount)}"

    @property
    def guess(self) -> str:
        models = sorted({model for crew in self.crews for model in crew.unknown_models})
        if not models or self.budget.scope == "limit":
            return ""
        return f"{summary(', '.join(models))} has no price, and counts at the rates of {GUESSED_AS}"

    @property
    def caveats(self) -> list[str]:
        """What makes its figure less than sure."""
        unseen = map(blind_spot_of, self.live) if self.budget.scope != "limit" else ()
        return list(filter(None, (self.guess, *unseen)))

    def release(self, orders: Orders) -> str:
        """A command that is sure to be enough."""
        budget, over = self.budget, (self.used or 0) - self.budget.amount
        flags = f" {budget.flags}" if len(orders.budgets) > 1 else ""
        if budget.scope == "limit" and (self.used or 0) + 5 > 100:
            return f"cockpit budget clear{flags}"
        more = math.ceil(over + (5 if budget.scope == "limit" else budget.amount / 2) - 1e-9)
        return f"cockpit budget raise {max(1, more)}{flags}"

    def gauge(self) -> Gauge:
        budget = self.budget
        return Gauge(
            budget_id=budget.id,
            title=budget.pill_title,
            used=self.used or 0,
            amount=budget.amount,
            is_share=budget.scope == "limit",
        )


def crew_title(crew: Crew) -> str:
    lead = crew.lead
    return summary(f"{lead.account.project.rstrip('/').rpartition('/')[2][:40]} {lead.id[:8]}")


def _limit(window: str, profile: str, limits: Limits, now: float) -> tuple[float, float] | None:
    """The cache may be deleted at any moment, and that must lift no hold."""
    key = f"{window} {profile}"
    if limit := Limit.load(limit_path(profile, WINDOWS[window])):
        limits[key] = (limit.percent, limit.resets_at)
    known = limits.get(key)
    return (0.0, 0.0) if known and 0 < known[1] <= now else known


def standings(orders: Orders, crews: list[Crew], limits: Limits, now: float) -> Iterator[Standing]:
    for budget in orders.budgets:
        if budget.scope == "daily":
            day = day_of(now)
            yield Standing(budget, day, sum(crew.day_usd(day) for crew in crews), crews, midnight(now, 1))
        elif budget.scope == "limit":
            profiles = {crew.lead.account.profile for crew in crews if crew.live}
            for profile in sorted({*profiles, *orders.profiles} or {paths.profile()}):
                percent, resets_at = _limit(budget.window, profile, limits, now) or (None, 0.0)
                own = [crew for crew in crews if crew.lead.account.profile == profile]
                yield Standing(budget, f"{profile} {resets_at:.0f}", percent, own, resets_at, profile)
        else:
            for crew in crews:
                if crew.live if budget.scope == "each" else crew.has(budget.session):
                    yield Standing(budget, crew.id, crew.spent_usd(guessing=True), [crew])


@dataclass
class Cause:
    """Why some clients are held."""

    order_id: str
    action: Action
    reason: str
    brief: str  # The same, for a pill.
    release: str
    clients: list[Meter]
    hold: Hold = field(default_factory=Hold)
    is_everyones: bool = False  # It also holds a client that starts meanwhile, before the keeper knows of it.
    is_pause: bool = False  # And not a spent budget.


def _paused(pause: Pause, crews: list[Crew], is_only: bool) -> Cause:
    flag = f" --session {shlex.quote(summary(pause.session[:8]))}" if pause.session else " --all"
    spared = [crew for crew in crews if any(map(crew.has, pause.spared))]
    held = [crew for crew in crews if (crew.has(pause.session) if pause.session else crew not in spared)]
    return Cause(
        pause.id,
        pause.action,
        PAUSED_BY_YOU if pause.session else f"all sessions are {PAUSED_BY_YOU}",
        PAUSED,
        "cockpit resume" if is_only else f"cockpit resume{flag}",
        [meter for crew in held for meter in crew.live],
        Hold(spared=[meter.known.pid for crew in spared for meter in crew.live]),
        is_everyones=not pause.session,
        is_pause=True,
    )


def causes(orders: Orders, found: list[Standing], crews: list[Crew]) -> list[Cause]:
    """Budgets first: `resume` would not be enough to release one that is also over its budget."""
    spent = [
        Cause(
            f"{each.budget.id} {each.budget.amount}",
            each.budget.action,
            f"the budget for {each.title} is spent, {each.figures}",
            f"{each.budget.pill_title} {each.figures}",
            each.release(orders),
            each.live,
            Hold(until=each.until, profile=each.profile),
            is_everyones=each.budget.scope in ("daily", "limit"),
        )
        for each in found
        if each.budget.acts and each.is_spent
    ]
    return [*spent, *(_paused(pause, crews, len(orders.pauses) == 1) for pause in orders.pauses)]
