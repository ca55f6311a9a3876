"""A session group: a session, its teammates, and the sessions before and after a `/clear`."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ...clients.facts import usual_team
from ...state.spend import BURN_WINDOW_S
from ..spend.counter import SpendCounter
from ..spend.store import Account, Sums, connected, larger_usd


def linked_by(
    links: Callable[[Account], list[str]], counters: Iterable[SpendCounter]
) -> list[list[SpendCounter]]:
    """The groups that the links make, each with its oldest session first."""
    by_id = {counter.id: counter for counter in counters}
    groups = connected({name: links(counter.account) for name, counter in by_id.items()})
    return [sorted(map(by_id.__getitem__, group), key=_start) for group in groups]


def _start(counter: SpendCounter) -> tuple[float, str]:
    return counter.account.started_at or time.time(), counter.id


@dataclass(eq=False)
class SessionGroup:
    counters: list[SpendCounter]

    @cached_property
    def chains(self) -> list[list[SpendCounter]]:
        """The sessions of each client process. The lead's come first."""
        chains = linked_by(lambda account: account.chain, self.counters)
        return sorted(chains, key=lambda chain: bool(chain[0].account.team))

    @property
    def id(self) -> str:
        return self.chains[0][0].id

    @property
    def lead(self) -> SpendCounter:
        """The lead's present session."""
        chain = self.chains[0]
        return next((counter for counter in reversed(chain) if counter.is_alive), chain[-1])

    @property
    def teams(self) -> list[str]:
        """Every name of the group's team, the name in use first."""
        accounts = [counter.account for counter in reversed(self.counters)]
        named = [name for account in accounts for name in (*account.leads, account.team) if name]
        return list(dict.fromkeys([*named, *(usual_team(counter.id) for counter in self.chains[0])]))

    @property
    def is_team(self) -> bool:
        return any(counter.account.team or counter.account.has_teammates for counter in self.counters)

    @property
    def running(self) -> list[SpendCounter]:
        """The live sessions, the lead's first."""
        return [counter for chain in self.chains for counter in chain if counter.is_alive]

    def has(self, session_id: str) -> bool:
        return any(counter.id == session_id for counter in self.counters)

    def spent_usd(self, guessing: bool = False) -> float:
        return sum(larger_usd((each.account.total for each in chain), guessing) for chain in self.chains)

    @property
    def cost_usd(self) -> float | None:
        """None until a client has reported a cost, or a request has a price."""
        is_told = any(each.session and each.session.cost.cost_usd is not None for each in self.counters)
        return self.spent_usd() if is_told or self.spent_usd() else None

    def usd_since(self, first_day: str, last_day: str = "9") -> float:
        """What a budget counts on those days. It leaves out what a fork inherited."""
        total = 0.0
        for chain in self.chains:
            days = {day for each in chain for day in each.account.days if first_day <= day <= last_day}
            for day in days:
                total += larger_usd((each.account.days.get(day) or Sums() for each in chain), guessing=True)
        return total

    @property
    def unknown_models(self) -> list[str]:
        return sorted({model for counter in self.counters for model in counter.account.unknown_models})

    def burn_usd_per_hour(self, now: float) -> float | None:
        """The pace of the last ten minutes, by the status line or, without one, by the transcripts."""
        total = 0.0
        for session in (counter.session for counter in self.running if counter.session):
            if session.watcher.hooks.spend.samples:
                total += session.watcher.hooks.spend.burn_usd_per_hour(now) or 0
            elif minutes := session.transcripts.requests.by_minute:
                first = max(min(minutes), int(now - BURN_WINDOW_S) // 60)
                usd = sum(minutes[each].usd for each in range(first, int(now) // 60 + 1) if each in minutes)
                total += usd * 3600 / max(60, now - first * 60)
        return total if total > 1e-9 else None
