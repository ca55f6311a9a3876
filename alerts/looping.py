"""The loops that the user is told of, each with its cost and its alert."""

from typing import NamedTuple

from ..config.prices import Prices
from ..config.settings import Settings
from ..sessions.live.loop_cost import LoopCost
from ..sessions.live.loops import LOOP_FAILURES, Loop
from ..sessions.live.watcher import Watcher
from ..state.codec import Json
from ..state.keeper_state import ShownLoop
from ..text.numbers import money
from ..text.times import iso
from .reasons import AlertReason


class PricedLoop(NamedTuple):
    loop: Loop
    cost_usd: float | None
    key: str
    noticed_at: float

    @property
    def reason(self) -> AlertReason:
        cost = f", costing {money(self.cost_usd)}" if self.cost_usd else ""
        text = f"is looping: {self.loop.words()}{cost}"
        return AlertReason("loop", self.key, self.noticed_at, text, self.loop.agent_type)

    @property
    def shown(self) -> ShownLoop:
        loop = self.loop
        return ShownLoop(
            subject=loop.subject, count=loop.count, cost_usd=self.cost_usd, agent=loop.agent_type
        )

    def data(self) -> Json:
        loop = self.loop
        return {
            "tool": loop.tool,
            "text": loop.text,
            "agent": loop.agent_type or None,
            "count": loop.count,
            "since": iso(loop.since),
            "cost_usd": self.cost_usd,
        }


class Looping:
    def __init__(self) -> None:
        # By session, and by the key of a loop: its cost, and when it was noticed.
        self._known: dict[str, dict[str, tuple[LoopCost, float]]] = {}

    def of(self, watcher: Watcher, settings: Settings) -> tuple[PricedLoop, ...]:
        """No transcript is read for a session that has no loop."""
        before, found = self._known.pop(watcher.id, {}), list[PricedLoop]()
        for loop in watcher.loops(LOOP_FAILURES):
            key = f"{watcher.id} loop {loop.agent_id} {loop.since}"
            known = before.get(key) or (
                LoopCost(loop.agent_id, loop.since, Prices(settings.prices)),
                loop.last_at,
            )
            cost, noticed_at = self._known.setdefault(watcher.id, {})[key] = known
            found.append(PricedLoop(loop, cost.usd(watcher.ref), key, noticed_at))
        return tuple(found)

    def forget(self, session_id: str) -> None:
        self._known.pop(session_id, None)
