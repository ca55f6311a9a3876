"""One call of a model, what it cost, and sums of such calls."""

from collections.abc import Iterable

from msgspec import Struct

from ..config.prices import (
    GUESSED_AS,
    LONG_PROMPT_TOKENS,
    PRICES,
    WEB_SEARCH_USD,
    Price,
    Prices,
)
from ..sources.transcripts.rows import Usage


class Tally(Struct, gc=False):
    usd: float = 0.0  # Of the priced requests.
    requests: int = 0
    unpriced: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    guessed_usd: float = 0.0  # Of the unpriced ones, for budgets alone.

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    @property
    def cost_usd(self) -> float | None:
        """None when not one of its requests has a price."""
        return None if 0 < self.unpriced == self.requests and self.usd < 1e-12 else max(0.0, self.usd)

    def add(self, other: "Tally", times: int = 1) -> None:
        self.usd += other.usd * times
        self.requests += other.requests * times
        self.unpriced += other.unpriced * times
        self.input += other.input * times
        self.output += other.output * times
        self.cache_read += other.cache_read * times
        self.cache_write += other.cache_write * times
        self.guessed_usd += other.guessed_usd * times


def total(tallies: Iterable[Tally]) -> Tally:
    result = Tally()
    for tally in tallies:
        result.add(tally)
    return result


def cache_writes(usage: Usage) -> tuple[int, int]:
    """All of them, and those for an hour. The total decides: a fork's copy keeps a split of nothing."""
    split, written = usage.cache_creation, usage.cache_creation_input_tokens
    hour = (split and split.ephemeral_1h_input_tokens) or 0
    if written is None:
        written = hour + ((split and split.ephemeral_5m_input_tokens) or 0)
    return written, hour if hour < written else written


def prompt_tokens(usage: Usage) -> int:
    written = usage.cache_creation_input_tokens or cache_writes(usage)[0]
    return (usage.input_tokens or 0) + (usage.cache_read_input_tokens or 0) + written


def context_tokens(usage: Usage) -> int:
    """Of a reply made in several steps, the top level adds them up. The context is that of the last."""
    own = usage.iterations and [step for step in usage.iterations if step.type == "message"]
    return prompt_tokens(own[-1] if own else usage)


def _step(usage: Usage, price: Price | None, is_us_only: bool) -> Tally:
    written, for_an_hour = cache_writes(usage)
    given = usage.input_tokens or 0
    output = usage.output_tokens or 0
    read = usage.cache_read_input_tokens or 0
    if price is None:
        return Tally(
            0.0, 1, 1, given, output, read, written, _step(usage, PRICES[GUESSED_AS], is_us_only).usd
        )
    usd = price.usd(given, output, read, written - for_an_hour, for_an_hour)
    usd *= price.factor(given + read + written > LONG_PROMPT_TOKENS, usage.speed == "fast", is_us_only)
    return Tally(usd, 1, 0, given, output, read, written)


def priced(model_id: str, usage: Usage, prices: Prices) -> tuple[Tally, list[str]]:
    """One request, and the models in it that have no price."""
    is_us_only = usage.inference_geo == "us"
    tally = _step(usage, prices.of(model_id), is_us_only)
    unpriced = [model_id] if tally.unpriced else []
    for step in usage.iterations or ():
        if step.type != "message":  # An advisor's tokens, or a compaction's, are not in the top level.
            extra = _step(step, prices.of(step.model or model_id), is_us_only)
            unpriced += [step.model or model_id] * extra.unpriced
            tally.add(extra)
            tally.requests, tally.unpriced = 1, min(1, tally.unpriced)
    if usage.server_tool_use and not unpriced:
        tally.usd += (usage.server_tool_use.web_search_requests or 0) * WEB_SEARCH_USD
    return tally, unpriced
