"""Turns stored figures into money, at the prices of the moment."""

import sqlite3
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from ..config.prices import LONG_PROMPT_TOKENS, Prices
from .index import packs
from .index.database import SLOT_S
from .index.records import FAST, FIGURES, LONG, US_ONLY

# Each has the columns of `sources`, a time `at`, the size of the `prompt`, and the FIGURES.
EACH_REQUEST = (
    f"(SELECT sources.*, at, input + read + write_5m + write_1h AS prompt, {', '.join(FIGURES)} "
    "FROM requests JOIN sources ON number = source)"
)
_EACH_SLOT = (
    f"(SELECT sources.*, slot * {SLOT_S} AS at, iif(flags & {LONG}, {LONG_PROMPT_TOKENS + 1}, 0) AS prompt, "
    f"{', '.join(FIGURES)} FROM sums JOIN sources ON number = source)"
)


def spending(db: sqlite3.Connection, prices: Prices, *bounds: float) -> str:
    """A table of all requests: as sums for each quarter of an hour, unless those are too coarse."""
    if not prices.has_own_long_prompts and not any(at % SLOT_S for at in bounds):
        return _EACH_SLOT
    packs.unpack_all(db)
    return EACH_REQUEST


class Amounts(Struct):
    usd: float = 0.0  # Of the priced requests.
    requests: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    saved_usd: float = 0.0  # What the reads from the cache would have cost more as input.
    missed_usd: float = 0.0  # What writing again cost more than reading would have.
    unpriced_requests: int = 0
    unpriced_models: set[str] = field(default_factory=set[str])

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def cost_usd(self) -> float | None:
        """None when nothing in it has a price."""
        return None if self.unpriced_models and not self.usd else self.usd

    def add(self, model: str, flags: int, prompt: int, figures: Sequence[int], prices: Prices) -> None:
        requests, given, output, read, write_5m, write_1h, searches, missed_5m, missed_1h = figures
        self.requests += requests
        self.input += given
        self.output += output
        self.cache_read += read
        self.cache_write += write_5m + write_1h
        if (price := prices.of(model)) is None:
            self.unpriced_requests += requests
            self.unpriced_models.add(model or "unnamed")
            return
        rates, factor = price.of_request(prompt, bool(flags & FAST), bool(flags & US_ONLY))
        self.usd += rates.usd(given, output, read, write_5m, write_1h) * factor + price.searches_usd(searches)
        self.saved_usd += rates.usd(read, 0, -read, 0, 0) * factor
        self.missed_usd += rates.usd(0, 0, -missed_5m - missed_1h, missed_5m, missed_1h) * factor


def sum_of(parts: Iterable[Amounts]) -> Amounts:
    total = Amounts()
    for part in parts:
        total.unpriced_models |= part.unpriced_models
        for name in Amounts.__struct_fields__:
            if name != "unpriced_models":
                setattr(total, name, getattr(total, name) + getattr(part, name))
    return total
