"""What each model costs: Anthropic's as Claude Code prices them, and the others at their list prices."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .managed import managed_pricing
from .model_names import plain_name, public_id

LONG_PROMPT_TOKENS = 100_000
WEB_SEARCH_USD = 0.01
_FLEX = 0.5
_LIST_REVISION = 3  # Raise it when a listed price changes, so that stored costs are counted again.


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write_5m: float
    cache_write_1h: float
    fast: float = 1  # The factor on the price in fast mode.
    long: float = 1  # The factor for a prompt of more than `long_above` tokens.
    us_only: float = 1.1  # The factor for inference in the US only.
    long_above: float = LONG_PROMPT_TOKENS
    long_price: "Price | None" = None  # Managed settings give rates for a long prompt, and no factor.
    multiplier: float = 1  # From the managed settings. It applies to web searches too.
    ultrafast: float = 6

    def usd(self, given: int, output: int, read: int, write_5m: int, write_1h: int) -> float:
        cached = read * self.cache_read + write_5m * self.cache_write_5m + write_1h * self.cache_write_1h
        return (given * self.input + output * self.output + cached) / 1e6

    def of_request(self, prompt_tokens: int, speed: str, is_us_only: bool) -> "tuple[Price, float]":
        """The rates that apply to one request, and the factor on those rates."""
        factor = self.multiplier * (self.us_only if is_us_only else 1)
        if speed:
            factor *= {"fast": self.fast, "ultrafast": self.ultrafast, "flex": _FLEX}[speed]
        if prompt_tokens > self.long_above:
            return self.long_price or self, factor * self.long
        return self, factor

    def searches_usd(self, count: int) -> float:
        return count * WEB_SEARCH_USD * self.multiplier


def _listed(given: float, output: float, read: float, fast: float = 1, long: float = 1) -> Price:
    return Price(given, output, read, given * 1.25, given * 2, fast, long)


OF_THE_CLIENT = {
    "opus-5-6": _listed(4, 20, 0.20, fast=2),
    "opus-5-5": _listed(4, 20, 0.20, fast=2),
    "opus-5": _listed(5, 25, 0.50, fast=2),
    "opus-4-8": _listed(5, 25, 0.50, fast=2),
    "opus-4-7": _listed(5, 25, 0.50, fast=6),
    "opus-4-6": _listed(5, 25, 0.50, fast=6),
    "opus-4-5": _listed(5, 25, 0.50),
    "fable-5-2": _listed(8, 40, 0.20, fast=2),
    "fable-5-1": _listed(10, 50, 0.25),
    "fable-5": _listed(10, 50, 1.00),
    "sonnet-5-6": _listed(2, 10, 0.10),
    "sonnet-5-5": _listed(2, 10, 0.10),
    "sonnet-5": _listed(2, 10, 0.20),
    "sonnet-4-6": _listed(3, 15, 0.30),
    "sonnet-4-5": _listed(3, 15, 0.30),
    "haiku-5-5": _listed(0.10, 0.50, 0.01, long=5),
    "haiku-4-5": _listed(1, 5, 0.10),
    "mythos-5-2": _listed(8, 40, 0.20, fast=2),
    "mythos-5-1": _listed(10, 50, 0.25),
    "mythos-5": _listed(10, 50, 1.00),
    "opus-4-1": _listed(15, 75, 1.50),
    "opus-4": _listed(15, 75, 1.50),
    "sonnet-4": _listed(3, 15, 0.30),
    "3-7-sonnet": _listed(3, 15, 0.30),
    "3-5-sonnet": _listed(3, 15, 0.30),
    "3-5-haiku": _listed(0.80, 4, 0.08),
}
# Claude Code could run these, and has no price for them. They are at Anthropic's last list prices.
_RETIRED = {
    "mythos-preview": _listed(25, 125, 2.50),
    "3-opus": _listed(15, 75, 1.50),
    "3-sonnet": _listed(3, 15, 0.30),
    "3-haiku": Price(0.25, 1.25, 0.03, 0.30, 0.50),
}

_OPENAI_LONG, _GOOGLE_LONG = 272_000, 200_000


def _other(
    given: float,
    output: float,
    read: float,
    write: float = 0,
    long_above: int = 0,
    fast: float = 2,
    ultrafast: float = 6,
) -> Price:
    """Both makers charge twice for a long prompt, and half as much again for its output."""
    price = Price(given, output, read, write or given, write or given, fast, ultrafast=ultrafast)
    long_price = Price(2 * given, 1.5 * output, 2 * read, 2 * (write or given), 2 * (write or given))
    return price._replace(long_above=long_above, long_price=long_price) if long_above else price


# developers.openai.com/api/docs/pricing, as LiteLLM 1.115.1 lists it. Read on 2026-12-31.
_OPENAI = {
    "gpt-6.3-astra": _other(8, 40, 0.40, 10, _OPENAI_LONG),
    "gpt-6.2-astra": _other(8, 40, 0.40, 10, _OPENAI_LONG, ultrafast=3),
    "gpt-6.2-sol": _other(2, 10, 0.10, 2.50, _OPENAI_LONG, ultrafast=3),
    "gpt-6.1-sol": _other(2, 10, 0.10, 2.50, _OPENAI_LONG),
    "gpt-6.1-terra": _other(1, 5, 0.05, 1.25, _OPENAI_LONG),
    "gpt-6-astra": _other(10, 50, 1, 12.50, _OPENAI_LONG),
    "gpt-6-sol": _other(2, 10, 0.20, 2.50, _OPENAI_LONG),
    "gpt-6-luna": _other(0.10, 0.50, 0.01, 0.125, _OPENAI_LONG),
    **dict.fromkeys(("gpt-5.6", "gpt-5.6-sol"), _other(5, 30, 0.50, 6.25, _OPENAI_LONG)),
    "gpt-5.6-terra": _other(2, 12, 0.20, 2.50, _OPENAI_LONG),
    "gpt-5.6-luna": _other(0.20, 1.20, 0.02, 0.25, _OPENAI_LONG),
    "gpt-5.5": _other(5, 30, 0.50, 0, _OPENAI_LONG, fast=2.5),
    "gpt-5.4": _other(2.50, 15, 0.25, 0, _OPENAI_LONG),
    "gpt-5.4-mini": _other(0.75, 4.50, 0.075),
    "gpt-5.4-nano": _other(0.20, 1.25, 0.02),
    **dict.fromkeys(("gpt-5.3-codex", "gpt-5.2-codex", "gpt-5.2"), _other(1.75, 14, 0.175)),
    **dict.fromkeys(
        ("gpt-5.1-codex-max", "gpt-5.1-codex", "gpt-5.1", "gpt-5-codex", "gpt-5"), _other(1.25, 10, 0.125)
    ),
    **dict.fromkeys(("gpt-5.1-codex-mini", "gpt-5-mini"), _other(0.25, 2, 0.025, fast=1.8)),
    "gpt-5-nano": _other(0.05, 0.40, 0.005),
    **dict.fromkeys(("gpt-4.1", "o3"), _other(2, 8, 0.50, fast=1.75)),
    "gpt-4.1-mini": _other(0.40, 1.60, 0.10, fast=1.75),
    "gpt-4o": _other(2.50, 10, 1.25, fast=1.7),
    "o4-mini": _other(1.10, 4.40, 0.275, fast=20 / 11),
}
# ai.google.dev/gemini-api/docs/pricing, from the same list on the same day.
_GOOGLE = {
    **dict.fromkeys(("gemini-4-argon", "gemini-4-carbon"), _other(4, 20, 0.20)),
    "gemini-4-neon": _other(3, 15, 0.15),
    "gemini-4-hydrogen": _other(1.50, 7.50, 0.075),
    **dict.fromkeys(("gemini-3.8-flash", "gemini-3.7-flash", "gemini-3.6-flash"), _other(0.75, 3.75, 0.075)),
    "gemini-3.5-flash": _other(1.50, 9, 0.15),
    **dict.fromkeys(("gemini-3.5-flash-lite", "gemini-2.5-flash"), _other(0.30, 2.50, 0.03)),
    **dict.fromkeys(
        ("gemini-3.1-pro-preview", "gemini-3.1-pro-preview-customtools", "gemini-3-pro-preview"),
        _other(2, 12, 0.20, 0, _GOOGLE_LONG),
    ),
    **dict.fromkeys(("gemini-3.1-flash-lite", "gemini-3.1-flash-lite-preview"), _other(0.25, 1.50, 0.025)),
    "gemini-3-flash-preview": _other(0.50, 3, 0.05),
    "gemini-2.5-pro": _other(1.25, 10, 0.125, 0, _GOOGLE_LONG),
    "gemini-2.5-flash-lite": _other(0.10, 0.40, 0.01),
}
PRICES = OF_THE_CLIENT | _RETIRED | _OPENAI | _GOOGLE

GUESSED_AS = "fable-5-2"  # A budget counts an unknown model at these rates, rather than as free.

Chosen = Mapping[str, str | Mapping[str, float]]  # By model: another model's name, or prices.


@lru_cache(256)
def very_long_above(model_id: str) -> float:
    """Where the long prompts begin of a maker other than Anthropic, for its coming models too."""
    name = plain_name(model_id)
    return (
        _OPENAI_LONG
        if name.startswith("gpt-")
        else _GOOGLE_LONG
        if name.startswith("gemini-")
        else float("inf")
    )


def _managed_price(row: Any) -> Price | None:
    """None for a row that lacks a rate, which the client skips. A managed price has no US surcharge."""
    try:
        writes = [row.get(name, row.get("cacheWrite")) for name in ("cacheWrite5m", "cacheWrite1h")]
        rates: list[Any] = [row["input"], row["output"], row["cacheRead"], *writes]
        if not all(0 <= rate <= 10_000 for rate in rates):
            return None
        price = Price(*rates)._replace(us_only=1)
        if long_price := _managed_price(row.get("longPrompt")):
            return price._replace(
                long_above=row["longPrompt"]["abovePromptTokens"] + 0, long_price=long_price
            )
    except (TypeError, KeyError, AttributeError):
        return None
    return price


class Prices:
    """The price list, overridden by this machine's managed prices and then by the user's own entries."""

    def __init__(self, chosen: Chosen | None = None) -> None:
        chosen, (given, overrides) = chosen or {}, managed_pricing()
        multiplier = given if isinstance(given, int | float) and 0 < given <= 10 else 1
        managed = {model: price for model, row in overrides.items() if (price := _managed_price(row))}
        listed = PRICES | {plain_name(model): price for model, price in managed.items()}
        self._table = {name: price._replace(multiplier=multiplier) for name, price in listed.items()}
        self.guess = self._table[GUESSED_AS]
        # Changes whenever a price does.
        self.fingerprint = repr((_LIST_REVISION, multiplier, list(managed.values()), sorted(chosen.items())))
        self._add({plain_name(model): entry for model, entry in chosen.items()})
        for model in (*managed, *chosen):  # The history knows an ARN only by its end.
            if price := self.of(model):
                self._table[plain_name(public_id(model))] = price

    def _add(self, entries: Chosen) -> None:
        for name, entry in entries.items():
            if not isinstance(entry, str):
                known = PRICES.get(name) or _listed(0, 0, entry.get("input", 0) / 10)
                given = entry.get("input", known.input)
                usual = _listed(given, known.output, known.cache_read, known.fast, known.long)
                if name in _OPENAI or name in _GOOGLE:
                    write = given * known.cache_write_5m / known.input
                    rates = (
                        given,
                        entry.get("output", known.output),
                        entry.get("cache_read", known.cache_read),
                    )
                    usual = _other(*rates, write, int(known.long_above) * bool(known.long_price), known.fast)
                self._table[name] = usual._replace(**entry)
        for name, entry in entries.items():
            if isinstance(entry, str) and plain_name(entry) in self._table:
                self._table[name] = self._table[plain_name(entry)]

    def of(self, model_id: str) -> Price | None:
        """None for a model that we do not know, however much it looks like one that we do."""
        return self._table.get(plain_name(model_id))

    @property
    def has_own_long_prompts(self) -> bool:
        """Whether a model's long prompts begin at a size that a request's flags do not tell."""
        others = (each for each in self._table.items() if each[1].long_above != LONG_PROMPT_TOKENS)
        return any(price.long_above != very_long_above(name) for name, price in others)
