"""What some of a session's requests cost on each day. It is kept up to date, so asking costs nothing."""

import time
from collections.abc import Callable

from msgspec import Struct

Condition = Callable[[int, float], bool]  # Of a request's key and time.
_QUARTER_S = 900  # Every time zone is a whole number of quarters of an hour.


class Day(Struct, gc=False):
    at: float  # Any moment of the local day.
    usd: float = 0.0
    guessed_usd: float = 0.0


class Subtotal:
    def __init__(self, includes: Condition) -> None:
        self.includes = includes
        self.requests = 0
        self._by_date: dict[tuple[int, ...], Day] = {}
        self._last: Day | None = None
        self._last_quarter = 0.0

    @property
    def days(self) -> list[Day]:
        return list(self._by_date.values())

    @property
    def usd(self) -> float:
        return sum(day.usd for day in self.days)

    @property
    def guessed_usd(self) -> float:
        return sum(day.guessed_usd for day in self.days)

    def add(self, at: float, usd: float, guessed_usd: float, sign: int) -> None:
        """The dollars already have their sign."""
        day, quarter = self._last, at // _QUARTER_S
        if day is None or quarter != self._last_quarter:
            day = self._last = self._by_date.setdefault(time.localtime(at)[:3], Day(at))
            self._last_quarter = quarter
        self.requests += sign
        day.usd += usd
        day.guessed_usd += guessed_usd
