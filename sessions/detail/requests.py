"""The requests of all of one session's transcripts, each charged once to a run."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, MutableMapping

from ...config.prices import Prices
from ...cost.dedupe import Counted
from ...cost.request import Request
from ...cost.tally import Tally
from .packed_requests import PackedRequests
from .records import Run
from .subtotal import Condition, Subtotal

_Payer = tuple[Run, str, int]  # With the request's model and flags.
_LEAN_MINUTES = 12  # The pace of spending is that of the last ten.


class Requests:
    def __init__(self, prices: Prices, lean: bool = False) -> None:
        self.by_key: MutableMapping[int, Counted[_Payer]] = PackedRequests() if lean else {}
        # Since the epoch. Only the dollars, and if lean only the first minute and the latest ones.
        self.by_minute = defaultdict[int, Tally](Tally)
        self.whole = Subtotal(lambda _key, _at: True)
        self.last_at = 0.0
        self._prices, self._is_lean = prices, lean
        self._subtotals: dict[Hashable, Subtotal] = {}

    def add(self, request: Request, run: Run) -> None:
        key, by_key = request.key, self.by_key
        new = Counted(request.at, request.rank, (run, request.model, request.flags), request.figures)
        known = key if key in by_key or not request.replaces else request.replaces
        if known in by_key:
            earlier = by_key[key] if known == key else by_key.pop(known)
            if (new := earlier.merged(new)) == earlier and known == key:
                return
            self._charge(known, earlier, -1)
        by_key[key] = new
        if new.at > self.last_at:
            self.last_at = new.at
        self._charge(key, new, 1)

    def _charge(self, key: int, request: Counted[_Payer], sign: int) -> None:
        run, model, flags = request.owner
        usd, guessed_usd = run.tally.charge(model, flags, request.figures, self._prices, None, sign)
        minute = self.by_minute[int(request.at // 60)]
        minute.usd += usd
        minute.guessed_usd += guessed_usd
        self.whole.add(request.at, usd, guessed_usd, sign)
        for subtotal in self._subtotals.values():
            if subtotal.includes(key, request.at):
                subtotal.add(request.at, usd, guessed_usd, sign)
        if self._is_lean and len(self.by_minute) > _LEAN_MINUTES + 1:
            del self.by_minute[sorted(self.by_minute)[1]]

    def subtotal(self, name: Hashable, includes: Condition) -> Subtotal:
        """Of the requests, past and to come, that meet the condition. Slow the first time for each `name`."""
        if name not in self._subtotals:
            subtotal, scratch = Subtotal(includes), Tally()
            for key, request in self.by_key.items():
                if includes(key, request.at):
                    _, model, flags = request.owner
                    subtotal.add(request.at, *scratch.charge(model, flags, request.figures, self._prices), 1)
            self._subtotals[name] = subtotal
        return self._subtotals[name]

    def tally_of(self, requests: Iterable[Counted[_Payer]]) -> Tally:
        tally = Tally()
        for request in requests:
            tally.charge(request.owner[1], request.owner[2], request.figures, self._prices)
        return tally
