"""How all the orders stand right now, for a command. It needs no keeper."""

import time
from collections.abc import Iterable

from ..config.prices import Prices
from ..config.reader import read_settings
from ..model.crew import Crew
from .memory import recall
from .orders import Orders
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
