"""A session with its team: all that one person's conversation has set going, across `/clear`s."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..sources.team_files import usual_name
from .accounts import Sums, larger_usd
from .meter import Meter

_BURN_WINDOW_S = 600


def connected(meters: Iterable[Meter], links: Callable[[Meter], Iterable[str]]) -> list[list[Meter]]:
    """The groups that the links make, each with its oldest session first."""
    groups = {meter.id: [meter] for meter in meters}
    for meter in [group[0] for group in groups.values()]:
        for name in links(meter):
            own, other = groups[meter.id], groups.get(name)
            if other and other is not own:
                own += other
                groups |= dict.fromkeys((each.id for each in other), own)
    distinct = {id(group): group for group in groups.values()}.values()
    return [
        sorted(group, key=lambda each: (each.account.started_at or time.time(), each.id))
        for group in distinct
    ]


@dataclass(eq=False)
class Crew:
    meters: list[Meter]

    @cached_property
    def chains(self) -> list[list[Meter]]:
        """The sessions of each client. The lead's come first."""
        chains = connected(self.meters, lambda meter: meter.account.chain)
        return sorted(chains, key=lambda chain: bool(chain[0].account.team))

    @property
    def id(self) -> str:
        return self.chains[0][0].id

    @property
    def lead(self) -> Meter:
        """Its present session."""
        chain = self.chains[0]
        return next((meter for meter in reversed(chain) if meter.is_alive), chain[-1])

    @property
    def teams(self) -> list[str]:
        """Every name that its team goes by, the one in use first."""
        accounts = [meter.account for meter in reversed(self.meters)]
        named = [name for account in accounts for name in (*account.leads, account.team) if name]
        return list(dict.fromkeys([*named, *(usual_name(meter.id) for meter in self.chains[0])]))

    @property
    def is_team(self) -> bool:
        return any(meter.account.team or meter.account.has_teammates for meter in self.meters)

    @property
    def live(self) -> list[Meter]:
        """The lead's first."""
        return [meter for chain in self.chains for meter in chain if meter.is_alive]

    def has(self, session_id: str) -> bool:
        return any(meter.id == session_id for meter in self.meters)

    def spent_usd(self, guessing: bool = False) -> float:
        return sum(larger_usd((meter.account.total for meter in chain), guessing) for chain in self.chains)

    @property
    def cost_usd(self) -> float | None:
        """None until a client has reported a cost, or a request has a price."""
        is_told = any(meter.session and meter.session.money.cost_usd is not None for meter in self.meters)
        return self.spent_usd() if is_told or self.spent_usd() else None

    def day_usd(self, day: str) -> float:
        return sum(
            larger_usd((meter.account.days.get(day) or Sums() for meter in chain), guessing=True)
            for chain in self.chains
        )

    @property
    def unknown_models(self) -> list[str]:
        return sorted({model for meter in self.meters for model in meter.account.unknown_models})

    def burn_usd_per_hour(self, now: float) -> float | None:
        """The pace of the last ten minutes: the pills', or the transcripts' for a client that draws none."""
        total = 0.0
        for session in (meter.session for meter in self.live if meter.session):
            if session.cached.live.spend.samples:
                total += session.cached.live.spend.burn_usd_per_hour(now) or 0
            elif minutes := session.transcripts.book.by_minute:
                first = max(min(minutes), int(now - _BURN_WINDOW_S) // 60)
                usd = sum(minutes.get(minute, (0,))[0] for minute in range(first, int(now) // 60 + 1))
                total += usd * 3600 / max(60, now - first * 60)
        return total if total > 1e-9 else None
