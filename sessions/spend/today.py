"""What all sessions have spent today, and how long they waited, without reading their transcripts.

The status line's readings say nearly all. For the rest, `backfill` brings the accounts up to date.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from ...config import paths
from ...state import files
from ...system.listing import names_in
from ...text.times import midnight
from ..live.watcher import Watcher
from .reported import ReportedSpend, day_of
from .store import Account, Sums, accounts_dir, connected, larger_usd, load_account


def _written_since(path: str, suffix: str, at: float) -> dict[str, float]:
    times = {name: files.modified_at(f"{path}/{name}") for name in names_in(path) if name.endswith(suffix)}
    return {name.removesuffix(suffix): written for name, written in times.items() if written >= at}


class Today:
    def __init__(self) -> None:
        self._day = ""
        self._reported: dict[str, ReportedSpend] = {}
        self._accounts: dict[str, Account] = {}
        self._loaded_at: dict[str, float] = {}

    def refresh(self, changed: Iterable[str], now: float) -> bool:
        """Returns whether a new day has begun."""
        if is_new := day_of(now) != self._day:
            self._day, self._reported, self._accounts, self._loaded_at = day_of(now), {}, {}, {}
            changed = {*changed, *_written_since(paths.journals_dir(), ".jsonl", midnight(now))}
            self.load_accounts(now)
        for name in changed:
            self._reported[name] = (self._reported.get(name) or ReportedSpend(name)).catch_up()
        return is_new

    def load_accounts(self, now: float) -> None:
        for name, written_at in _written_since(accounts_dir(), ".json", midnight(now)).items():
            if self._loaded_at.get(name) != written_at and (account := load_account(name)):
                self._accounts[name], self._loaded_at[name] = account, written_at

    def is_reported(self, watcher: Watcher) -> bool:
        """Whether the session's readings cover its whole day. There are none while a dialog is open."""
        reported = self._reported.get(watcher.id)
        if not reported or not reported.first_day or watcher.keeper.status == "waiting":
            return False
        return reported.first_day != self._day or reported.began_at_nothing or not reported.first_usd

    def _sums(self, name: str) -> Sums:
        account, reported = self._accounts.get(name), self._reported.get(name)
        sums = (account and account.days.get(self._day)) or Sums()
        client_usd = max(sums.client_usd, reported.usd_on(self._day) if reported else 0)
        return replace(sums, client_usd=client_usd)

    @property
    def cost_usd(self) -> float | None:
        """The figure of a daily budget, without its guess for unpriced models."""
        links = {name: account.chain for name, account in self._accounts.items()}
        others = [*self._reported, *(name for chain in links.values() for name in chain)]
        chains = connected(dict.fromkeys(others, ()) | links)  # The sessions of one process count together.
        total = sum(larger_usd(map(self._sums, chain)) for chain in chains)
        return total if total or any(each.first_day for each in self._reported.values()) else None

    def session_usd(self, name: str, reported_usd: float | None) -> float | None:
        account = self._accounts.get(name)
        counted = larger_usd([account.total]) if account else 0.0
        return max(counted, reported_usd or 0) if counted else reported_usd

    def waited_s(self, name: str) -> float:
        """The session's waits on all days."""
        return sum(self._reported[name].waits_s.values()) if name in self._reported else 0.0

    @property
    def all_waited_s(self) -> float:
        return sum(each.waits_s.get(self._day, 0) for each in self._reported.values())
