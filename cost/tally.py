"""What requests cost. Every view adds them up with a `Tally`."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..config.prices import Prices
from .request import ANY_SPEED, BILLIONTHS, SELF_PRICED, SPEEDS, US_ONLY


class Tally(Struct, gc=False):
    usd: float = 0.0  # Of the priced requests.
    requests: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    saved_usd: float = 0.0  # What the reads from the cache would have cost more as input.
    missed_usd: float = 0.0  # What writing again cost more than reading would have.
    unpriced: int = 0  # Requests.
    guessed_usd: float = 0.0  # What a budget counts for the unpriced requests.
    unpriced_models: frozenset[str] = frozenset()

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def cost_usd(self) -> float | None:
        """None when nothing in it has a price."""
        return None if self.unpriced_models and self.usd < 1e-12 else max(0.0, self.usd)

    def charge(
        self,
        model: str,
        flags: int,
        figures: Sequence[int],
        prices: Prices,
        prompt: int | None = None,
        sign: int = 1,
    ) -> tuple[float, float]:
        """Adds one request, or with the size of their `prompt` the sum of several. -1 takes it off again.

        Returns what this added to `usd` and to `guessed_usd`.
        """
        requests, given, output, read, write_5m, write_1h, searches, missed_5m, missed_1h = figures
        self.requests += requests * sign
        self.input += given * sign
        self.output += output * sign
        self.cache_read += read * sign
        self.cache_write += (write_5m + write_1h) * sign
        price = (listed := prices.of(model)) or prices.guess
        prompt = given + read + write_5m + write_1h if prompt is None else prompt
        rates, factor = price.of_request(prompt, SPEEDS.get(flags & ANY_SPEED, ""), bool(flags & US_ONLY))
        usd = rates.usd(given, output, read, write_5m, write_1h) * factor + price.searches_usd(searches)
        if listed is None and flags & SELF_PRICED:
            self.usd += (usd := missed_5m / BILLIONTHS * sign)
            return usd, 0.0
        if listed is None:
            self.unpriced += requests * sign
            self.guessed_usd += usd * sign
            self.unpriced_models |= {model or "unnamed"}
            return 0.0, usd * sign
        self.usd += usd * sign
        self.saved_usd += read * (rates.input - rates.cache_read) / 1e6 * factor * sign
        if (missed_5m or missed_1h) and not flags & SELF_PRICED:
            self.missed_usd += rates.usd(0, 0, -missed_5m - missed_1h, missed_5m, missed_1h) * factor * sign
        return usd * sign, 0.0

    def add(self, other: "Tally") -> None:
        self.usd += other.usd
        self.requests += other.requests
        self.input += other.input
        self.output += other.output
        self.cache_read += other.cache_read
        self.cache_write += other.cache_write
        self.saved_usd += other.saved_usd
        self.missed_usd += other.missed_usd
        if other.unpriced_models:
            self.unpriced += other.unpriced
            self.guessed_usd += other.guessed_usd
            self.unpriced_models |= other.unpriced_models


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.add(tally)
    return result
