"""How all the orders stand right now, for a command. It needs no keeper."""

import time
from collections.abc import Iterable

from ..config.prices import Prices
from ..config.reader import read_settings
from ..model.crew import Crew
from ..state import presence
from .memory import recall, stops_in_force
from .orders import Orders
from .reach import is_flagged, obstacle_of
from .standings import Cause, Standing, causes, standings
from .survey import Survey


class Overview:
    def __init__(self, orders: Orders, also: Iterable[str] = ()) -> None:
        """`also` are sessions to count that no order names, and that may have ended."""
        survey = Survey(Prices(read_settings().prices))
        self.orders = orders
        self.now = time.time()
        survey.refresh(orders, self.now, also)
        self.census = survey.census

    @property
    def standings(self) -> list[Standing]:
        return list(standings(self.orders, self.census.crews, recall().limits, self.now))

    @property
    def causes(self) -> list[Cause]:
        return causes(self.orders, self.standings, self.census.crews)

    def crew_of(self, session_id: str) -> Crew:
        return self.census.crew_of(session_id)

    def unheld(self) -> dict[str, str]:
        """By session: why one that is under a budget that acts, or under a hold, cannot be held."""
        meters = [meter for each in self.standings if each.budget.acts for meter in each.live]
        meters += [meter for cause in self.causes for meter in cause.clients]
        found = {stop.session: stop.obstacle or "it runs no gate" for stop in stops_in_force() if stop.passes}
        found |= {meter.id: cause for meter in meters if (cause := obstacle_of(meter))}
        if self.orders.need_gate and (cause := presence.why_unguarded(presence.keeper_runs(), self.now)):
            found = {meter.id: cause for meter in meters if not is_flagged(meter, self.now)} | found
        return found
