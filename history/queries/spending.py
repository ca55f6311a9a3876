"""The stored requests as a table, to be priced when a report asks."""

import sqlite3

from ...config.prices import LONG_PROMPT_TOKENS, Prices
from ...cost.request import FIGURES, LONG, VERY_LONG
from ..index import packs
from ..index.database import SLOT_S
from .filters import IN_SPAN

# Both tables have the columns of `sources`, a time `at`, the size of the `prompt`, and the FIGURES.
EACH_REQUEST = (
    f"(SELECT sources.*, key, at, input + read + write_5m + write_1h AS prompt, {', '.join(FIGURES)} "
    "FROM requests JOIN sources ON number = source)"
)
_PROMPT_BY_FLAGS = f"iif(flags & {VERY_LONG}, {10**9}, iif(flags & {LONG}, {LONG_PROMPT_TOKENS + 1}, 0))"
_EACH_SLOT = (
    f"(SELECT sources.*, slot * {SLOT_S} AS at, {_PROMPT_BY_FLAGS} AS prompt, "
    f"{', '.join(FIGURES)} FROM sums JOIN sources ON number = source)"
)

# A condition on either table. It takes a Span, and then a branch or None.
IN_SCOPE = f"{IN_SPAN} AND (?4 IS NULL OR branch = ?4)"


def spending(db: sqlite3.Connection, prices: Prices, *bounds: float) -> str:
    """A table of all requests: as sums for each quarter of an hour, unless those are too coarse."""
    if not prices.has_own_long_prompts and not any(at % SLOT_S for at in bounds):
        return _EACH_SLOT
    packs.unpack_all(db)
    return EACH_REQUEST
