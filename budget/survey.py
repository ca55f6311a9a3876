"""Keeps a census of every session that the orders can concern."""

import math
from collections.abc import Iterable

from ..config import paths
from ..config.prices import Prices
from ..model.census import Census
from ..model.kin import locate
from ..model.known import live_sessions, names_in
from ..model.readings import day_of
from ..state import files
from ..text.times import midnight
from .orders import Orders

_LIVE_S = 2.0
_TODAY_S = 20.0  # For a session that came and went with no hook to tell.
_SETTLES_S = 5.0  # A client's last words reach its files after its end.


class Survey:
    def __init__(self, prices: Prices) -> None:
        self.census = Census(prices)
        self._signs: object = None
        self._looked_at = self._swept_at = 0.0
        self._alive_at: dict[str, float] = {}

    def refresh(
        self, orders: Orders, now: float, heard: Iterable[str] = (), patience_s: float = math.inf
    ) -> None:
        """`heard` are sessions whose hooks have just run."""
        census, profile = self.census, paths.profile()
        profiles = list({profile, *orders.profiles, *(each.known.profile for each in census.meters.values())})
        folders = (paths.active_dir(), *(f"{each}/sessions" for each in profiles))
        signs = (orders.revision, [names_in(folder) for folder in sorted(folders)], day_of(now))
        if thorough := signs != self._signs or abs(now - self._looked_at) >= _LIVE_S:
            is_news, self._signs, self._looked_at = signs != self._signs, signs, now
            if is_news or self._has_registry_moved_on():
                for known in live_sessions(profiles):
                    census.include(known, is_live=True)
        named = [order.session for order in (*orders.budgets, *orders.pauses) if order.session]
        for name in {*heard, *named} - census.meters.keys():
            census.include(locate(name, profile))
        is_daily = any(budget.scope == "daily" for budget in orders.budgets)
        if not is_daily:
            self._swept_at = 0.0
        elif abs(now - self._swept_at) >= _TODAY_S:
            self._swept_at = now
            census.include_since(midnight(now), profiles, now)
        census.refresh(now, patience_s, thorough)

    def _has_registry_moved_on(self) -> bool:
        """Whether it names a session that we do not know, as after a `/clear` with no hooks."""
        stamps = [
            files.stamp(f"{meter.known.profile}/sessions/{meter.known.pid}.json")
            for meter in self.census.meters.values()
            if meter.session and not meter.is_alive and meter.known.pid
        ]
        return any(stamps) or not any(meter.is_alive for meter in self.census.meters.values())

    def settle(self, orders: Orders, now: float, heard: Iterable[str]) -> None:
        """Stores the accounts, and lets go of the crews that have ended."""
        kept = {*heard, *(order.session for order in (*orders.budgets, *orders.pauses))}
        is_daily = any(budget.scope == "daily" for budget in orders.budgets)
        for crew in list(self.census.crews):
            for meter in crew.meters:
                if meter.session:
                    meter.save()
            if crew.live:
                self._alive_at[crew.id] = now
            elif abs(now - self._alive_at.get(crew.id, 0)) > _SETTLES_S:
                self._alive_at.pop(crew.id, None)
                for meter in crew.meters:
                    meter.close()
                written_at = max(
                    files.modified_at(path)
                    for meter in crew.meters
                    for path in (meter.known.transcript, paths.journal(meter.id))
                )
                is_read = not any(meter.session for meter in crew.meters)
                if (
                    is_read
                    and not any(map(crew.has, kept))
                    and not (is_daily and written_at >= midnight(now))
                ):
                    self.census.forget(crew)
