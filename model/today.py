"""What all sessions have spent today, and how long they waited, without reading their transcripts.

The status line's readings say nearly all. For the rest, `recount` brings the accounts up to date.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from ..config import paths
from ..state import files
from ..text.times import midnight
from .accounts import Account, Sums, larger_usd, load_account
from .known import names_in
from .readings import Readings, day_of
from .tracker import Tracker


def _written_since(folder: str, suffix: str, at: float) -> dict[str, float]:
    path = f"{paths.state_dir()}/{folder}"
    times = {name: files.modified_at(f"{path}/{name}") for name in names_in(path) if name.endswith(suffix)}
    return {name.removesuffix(suffix): written for name, written in times.items() if written >= at}


class Today:
    def __init__(self) -> None:
        self._day = ""
        self._readings: dict[str, Readings] = {}
        self._accounts: dict[str, Account] = {}
        self._loaded_at: dict[str, float] = {}

    def refresh(self, changed: Iterable[str], now: float) -> bool:
        """Returns whether the day is another."""
        if is_new := day_of(now) != self._day:
            self._day = day_of(now)
            self._readings = {}
            self._accounts = {}
            self._loaded_at = {}
            changed = {*changed, *_written_since("journals", ".jsonl", midnight(now))}
            self.load_accounts(now)
        for name in changed:
            self._readings[name] = (self._readings.get(name) or Readings(name)).catch_up()
        return is_new

    def load_accounts(self, now: float) -> None:
        for name, written_at in _written_since("accounts", ".json", midnight(now)).items():
            if self._loaded_at.get(name) != written_at and (account := load_account(name)):
                self._accounts[name], self._loaded_at[name] = account, written_at

    def is_reported(self, tracker: Tracker) -> bool:
        """Whether its readings tell all of its day. While a dialog is open there are none."""
        readings = self._readings.get(tracker.id)
        if not readings or not readings.first_day or tracker.slow.status == "waiting":
            return False
        return readings.first_day != self._day or readings.began_at_nothing or not readings.first_usd

    def _sums(self, name: str) -> Sums:
        account, readings = self._accounts.get(name), self._readings.get(name)
        sums = (account and account.days.get(self._day)) or Sums()
        return (
            replace(sums, client_usd=max(sums.client_usd, readings.usd_on(self._day))) if readings else sums
        )

    @property
    def cost_usd(self) -> float | None:
        """The figure of a daily budget, without its guess for unpriced models."""
        chains: dict[str, list[Sums]] = {}
        leads_to: dict[str, str] = {}  # Sessions of one process are summed up together.
        for name in self._accounts:
            waiting = [name]
            while waiting:
                if (each := waiting.pop()) not in leads_to:
                    leads_to[each] = name
                    waiting += self._accounts[each].chain if each in self._accounts else []
        for name in {*self._accounts, *self._readings}:
            chains.setdefault(leads_to.get(name, name), []).append(self._sums(name))
        total = sum(map(larger_usd, chains.values()))
        return total if total or any(each.first_day for each in self._readings.values()) else None

    def session_usd(self, name: str, reported_usd: float | None) -> float | None:
        account = self._accounts.get(name)
        counted = larger_usd([account.total]) if account else 0.0
        return max(counted, reported_usd or 0) if counted else reported_usd

    def waited_s(self, name: str) -> float:
        """On all days."""
        return sum(self._readings[name].waits_s.values()) if name in self._readings else 0.0

    @property
    def all_waited_s(self) -> float:
        return sum(each.waits_s.get(self._day, 0) for each in self._readings.values())
