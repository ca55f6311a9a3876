"""What each model costs, as Claude Code prices it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .managed import managed_pricing
from .model_names import plain_name, public_id

LONG_PROMPT_TOKENS = 100_000
WEB_SEARCH_USD = 0.01
_LIST_REVISION = 2  # Raise it when a listed price changes, so that stored accounts are counted again.


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write_5m: float
    cache_write_1h: float
    fast: float = 1  # The factor in fast mode,
    long: float = 1  # for a prompt of more than `long_above` tokens,
    us_only: float = 1.1  # and for inference in the US alone.
    long_above: float = LONG_PROMPT_TOKENS
    long_price: "Price | None" = None  # Managed settings give rates for a long prompt, and no factor.
    multiplier: float = 1  # Of managed settings. It applies to web searches too.

    def usd(self, given: int, output: int, read: int, write_5m: int, write_1h: int) -> float:
        cached = read * self.cache_read + write_5m * self.cache_write_5m + write_1h * self.cache_write_1h
        return (given * self.input + output * self.output + cached) / 1e6

    def of_request(self, prompt_tokens: int, is_fast: bool, is_us_only: bool) -> "tuple[Price, float]":
        """The rates that apply to it, and the factor on those."""
        factor = self.multiplier * (self.fast if is_fast else 1) * (self.us_only if is_us_only else 1)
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
PRICES = OF_THE_CLIENT | _RETIRED

GUESSED_AS = "fable-5-2"  # A budget counts an unknown model at these rates, rather than as free.

Chosen = Mapping[str, str | Mapping[str, float]]  # By model: another model's name, or prices.


def _managed_price(row: Any) -> Price | None:
    """None for a row that lacks a rate, which the client skips. It adds no surcharge to one."""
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
    """The list, with this machine's managed prices over it, and the user's own entries over those."""

    def __init__(self, chosen: Chosen | None = None) -> None:
        chosen, (given, overrides) = chosen or {}, managed_pricing()
        multiplier = given if isinstance(given, int | float) and 0 < given <= 10 else 1
        managed = {model: price for model, row in overrides.items() if (price := _managed_price(row))}
        listed = PRICES | {plain_name(model): price for model, price in managed.items()}
        self._table = {name: price._replace(multiplier=multiplier) for name, price in listed.items()}
        self.guess = self._table[GUESSED_AS]
        # Tells one set of prices from another.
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
                self._table[name] = usual._replace(**entry)
        for name, entry in entries.items():
            if isinstance(entry, str) and plain_name(entry) in self._table:
                self._table[name] = self._table[plain_name(entry)]

    def of(self, model_id: str) -> Price | None:
        """None for a model that we do not know, however much it looks like one that we do."""
        return self._table.get(plain_name(model_id))

    @property
    def has_own_long_prompts(self) -> bool:
        """Whether a model's long prompts begin at another size than LONG_PROMPT_TOKENS."""
        return any(price.long_above != LONG_PROMPT_TOKENS for price in self._table.values())
