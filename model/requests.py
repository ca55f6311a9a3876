"""One call of a model, what it cost, and sums of such calls."""

from collections.abc import Iterable

from msgspec import Struct

from ..config.prices import Prices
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
    own = [step for step in usage.iterations or () if step.type in ("message", "fallback_message")]
    return prompt_tokens(own[-1] if own else usage)


def is_charged_apart(step: Usage) -> bool:
    """Of a reply's `iterations`, the client charges only an advisor's, besides the top level."""
    return step.type == "advisor_message" and bool(step.model)


def _step(usage: Usage, model_id: str, prices: Prices, is_us_only: bool) -> Tally:
    written, for_an_hour = cache_writes(usage)
    given = usage.input_tokens or 0
    output = usage.output_tokens or 0
    read = usage.cache_read_input_tokens or 0
    known = prices.of(model_id)
    price = known or prices.guess
    rates, factor = price.of_request(given + read + written, usage.speed == "fast", is_us_only)
    usd = rates.usd(given, output, read, written - for_an_hour, for_an_hour) * factor
    if usage.server_tool_use:
        usd += price.searches_usd(usage.server_tool_use.web_search_requests or 0)
    if known is None:
        return Tally(0.0, 1, 1, given, output, read, written, usd)
    return Tally(usd, 1, 0, given, output, read, written)


def priced(model_id: str, usage: Usage, prices: Prices) -> tuple[Tally, list[str]]:
    """One request, and the models in it that have no price."""
    is_us_only = usage.inference_geo == "us"
    tally = _step(usage, model_id, prices, is_us_only)
    unpriced = [model_id] if tally.unpriced else []
    for step in filter(is_charged_apart, usage.iterations or ()):
        extra = _step(step, step.model or "", prices, is_us_only)
        unpriced += [step.model or ""] * extra.unpriced
        tally.add(extra)
        tally.requests, tally.unpriced = 1, min(1, tally.unpriced)
    return tally, unpriced
