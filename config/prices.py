"""What each model costs, as Claude Code prices it, and what it is called."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write_5m: float
    cache_write_1h: float
    fast: float = 1  # The factor in fast mode.
    long: float = 1  # The factor for a prompt of more than LONG_PROMPT_TOKENS.

    def usd(self, given: int, output: int, read: int, write_5m: int, write_1h: int) -> float:
        cached = read * self.cache_read + write_5m * self.cache_write_5m + write_1h * self.cache_write_1h
        return (given * self.input + output * self.output + cached) / 1e6

    def factor(self, is_long: bool, is_fast: bool, is_us_only: bool) -> float:
        return (
            (self.long if is_long else 1)
            * (self.fast if is_fast else 1)
            * (US_ONLY_FACTOR if is_us_only else 1)
        )


LONG_PROMPT_TOKENS = 100_000
US_ONLY_FACTOR = 1.1
WEB_SEARCH_USD = 0.01


def _listed(given: float, output: float, read: float, fast: float = 1, long: float = 1) -> Price:
    return Price(given, output, read, given * 1.25, given * 2, fast, long)


PRICES = {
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
}

GUESSED_AS = "fable-5-2"  # A budget counts an unknown model at these rates, rather than as free.

# A provider's prefix, then the name, then a date, a revision or `[1m]`.
_SPELLING = re.compile(r"(?:.*[./])?claude-(.+?)(?:[-@]\d{8})?(?:-v\d+(?::\d+)?)?(?:\[1m\])?")

Chosen = Mapping[str, str | Mapping[str, float]]  # By model: another model's name, or prices.


@lru_cache(256)
def plain_name(model_id: str) -> str:
    """`sonnet-4-6` for each provider's spelling of it. Any other id only loses its capitals."""
    lowered = model_id.strip().lower()
    found = _SPELLING.fullmatch(lowered)
    return found[1] if found else lowered


def model_label(model_id: str) -> str:
    """`Sonnet 4.6`. Of an ARN only the end, since the rest holds an account's number."""
    name = plain_name(model_id)
    if found := re.fullmatch(r"([a-z]+)((?:-\d+)*)", name):
        return f"{found[1].title()} {found[2][1:].replace('-', '.')}".strip()
    return f"profile {model_id.rpartition(':')[2].rpartition('/')[2]}" if name.startswith("arn:") else name


class Prices:
    """The list, with the user's own entries over it."""

    def __init__(self, chosen: Chosen | None = None) -> None:
        self._table = dict(PRICES)
        self.chosen = repr(sorted(chosen.items())) if chosen else ""  # Tells one set of entries from another.
        entries = {plain_name(model): entry for model, entry in (chosen or {}).items()}
        for name, entry in entries.items():
            if not isinstance(entry, str):
                known = PRICES.get(name) or _listed(0, 0, entry.get("input", 0) / 10)
                given = entry.get("input", known.input)
                usual = _listed(given, known.output, known.cache_read, known.fast, known.long)
                self._table[name] = usual._replace(**entry)
        for name, entry in entries.items():
            if isinstance(entry, str) and plain_name(entry) in self._table:
                self._table[name] = self._table[plain_name(entry)]
        for model in chosen or ():  # The history knows an ARN only by its end.
            if price := self.of(model):
                self._table[plain_name(public_id(model))] = price

    def of(self, model_id: str) -> Price | None:
        """None for a model that we do not know, however much it looks like one that we do."""
        return self._table.get(plain_name(model_id))


def public_id(model_id: str) -> str:
    return model_label(model_id) if model_id.lower().startswith("arn:") else model_id
