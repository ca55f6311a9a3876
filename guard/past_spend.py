"""What ended sessions add to a day, a week or a month. A round need not go through them all again."""

from collections.abc import Iterable
from typing import NamedTuple

from ..sessions.groups.group import SessionGroup
from .rules import Budget


class _Past(NamedTuple):
    ids: list[str]
    projects: list[str]
    days: dict[str, float]
    unknown_models: list[str]
    written_at: float


class PastSpend:
    def __init__(self) -> None:
        self._by_session: dict[str, _Past] = {}
        self._sums: dict[object, tuple[float, list[str]]] = {}

    def add(self, group: SessionGroup, projects: list[str], written_at: float) -> None:
        days = {day: group.usd_since(day, day) for each in group.counters for day in each.account.days}
        past = _Past([each.id for each in group.counters], projects, days, group.unknown_models, written_at)
        self._by_session |= dict.fromkeys(past.ids, past)
        self._sums.clear()

    def has(self, session_id: str, written_at: float) -> bool:
        return session_id in self._by_session and written_at <= self._by_session[session_id].written_at

    def remove(self, session_ids: Iterable[str]) -> None:
        for past in filter(None, map(self._by_session.get, session_ids)):
            for name in past.ids:
                self._by_session.pop(name, None)
            self._sums.clear()

    def remove_before(self, at: float) -> None:
        self.remove([name for name, past in self._by_session.items() if past.written_at < at])

    def under(self, budget: Budget, now: float) -> tuple[float, list[str]]:
        """The dollars, and the models among them that have no price."""
        first, last = budget.days(now)
        if (key := (first, last, budget.project)) not in self._sums:
            every = (past for name, past in self._by_session.items() if name == past.ids[0])
            own = [past for past in every if budget.covers_one_of(past.projects)]
            usd = sum(usd for past in own for day, usd in past.days.items() if first <= day <= last)
            self._sums[key] = (usd, sorted({model for past in own for model in past.unknown_models}))
        return self._sums[key]
