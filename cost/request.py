"""One billed call to a model, in figures that are the same for every client."""

from collections.abc import Sequence

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ..config.prices import LONG_PROMPT_TOKENS, very_long_above

# `missed_*` are the cache writes that would have been reads, had the cache still been warm.
_MISSED = ("missed_5m", "missed_1h")
FIGURES = ("requests", "input", "output", "read", "write_5m", "write_1h", "searches", *_MISSED)
# The flags that change a request's rates.
FAST, US_ONLY, LONG, VERY_LONG, ULTRAFAST, FLEX = 1, 2, 4, 8, 16, 32
SPEEDS = {FAST: "fast", ULTRAFAST: "ultrafast", FLEX: "flex"}
ANY_SPEED = sum(SPEEDS)
# The client has priced the request, which counts if we cannot. `missed_5m` then has that, in billionths.
SELF_PRICED, BILLIONTHS = 64, 10**9
# A rank is a sum of the first two, plus RANKS times a hash of the id that the API gave the request.
AGENTS, COPY, RANKS = 1, 2, 4
KEY_OFFSET = 2**63  # SQLite's integers have a sign.


class Request(Struct, gc=False):
    key: int  # The same in every copy of the request, and in every line of its reply. The history stores it.
    at: float
    rank: int  # Of several copies, the one with the lowest remainder by RANKS owns the request.
    replaces: int  # The key that the request had earlier in its stream, or 0.
    figures: tuple[int, ...]  # FIGURES. A step that is priced apart from its request counts 0 requests.
    model: str
    flags: int = 0
    context_tokens: int = 0  # The size of the conversation, where the request shows it.
    branch: str | None = None
    origin: str = ""  # The other session that its row names: a fork's parent, or the one before a `/clear`.


# A request's key, its time in whole seconds, its rank, the key that it replaces, and the FIGURES.
Row = tuple[int, int, int, int, int, int, int, int, int, int, int, int, int]


class RequestRows(Struct, gc=False):
    """Requests that have these three in common, as the history stores them."""

    model: str
    flags: int
    branch: str | None
    rows: list[Row]


def key_of(one: object, other: object = "") -> int:
    return xxh3_64_intdigest(f"{one}\0{other}".encode("utf-8", "surrogatepass")) - KEY_OFFSET


def size_flags(model: str, prompt_tokens: int) -> int:
    """With these, the sum of several requests can still be priced."""
    if prompt_tokens <= LONG_PROMPT_TOKENS:
        return 0
    return LONG + VERY_LONG * (prompt_tokens > very_long_above(model))


def cache_life_s(figures: Sequence[int], before_s: int) -> int:
    """How long the cache lasts after a request. One that only reads renews what was written before."""
    return 3600 if figures[5] else 300 if figures[4] else before_s
