"""What waiting costs: when a session's cache goes cold, and what its next request then costs more."""

from functools import lru_cache
from typing import NamedTuple

from ..config.prices import Prices
from ..config.settings import Settings
from ..cost.tally import Tally
from ..sessions.live.watcher import Watcher
from ..text.numbers import clock, money
from .reasons import AlertReason

WORTH_MENTIONING_USD = 0.10


class Cooling(NamedTuple):
    at: float
    usd: float

    def reason(self, session_id: str, before_s: float) -> AlertReason:
        text = f"loses its cache at {clock(self.at, self.at)}; going on then costs +{money(self.usd)}"
        due_at = self.at - before_s
        return AlertReason("cache", f"{session_id} cache {self.at}", due_at, text, sure_at=due_at)


@lru_cache(1)
def _prices(settings: Settings) -> Prices:
    return Prices(settings.prices)


def cooling_of(watcher: Watcher, settings: Settings, now: float) -> Cooling | None:
    """For a session that waits for the user. After a compaction, the cache is of no use anyway."""
    last, keeper = watcher.tail.last_request, watcher.keeper
    at = watcher.statusline.cold_at(keeper.cache_expires_at)
    if (
        not (last and at and at > now and watcher.is_users)
        or max(keeper.compacted_at, watcher.hooks.compacted_at) > last.at
    ):
        return None
    cached, tally = sum(last.figures[3:6]), Tally()
    written = (0, cached) if watcher.tail.cache_life_s > 300 else (cached, 0)
    tally.charge(last.model, last.flags, (1, 0, 0, 0, *written, 0, *written), _prices(settings))
    return Cooling(at, tally.missed_usd) if tally.missed_usd >= WORTH_MENTIONING_USD else None
