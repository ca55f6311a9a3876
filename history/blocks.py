"""The 5-hour blocks of a plan's limit. Each profile has its own."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict

from msgspec import Struct, field

from ..config.prices import Prices
from .dates import Period
from .index import packs
from .index.database import WITH_SESSIONS
from .index.records import FIGURES
from .pricing import EACH_REQUEST, Amounts

BLOCK_S = 5 * 3600


class Block(Struct):
    profile: str
    start: float
    end: float
    is_estimated: bool  # The client reported no end.
    amounts: Amounts = field(default_factory=Amounts)


def _block_at(at: float, profile: str, resets: list[float], not_before: float) -> Block:
    """An estimated one begins on the hour, and gives way to the known ones on either side."""
    coming = bisect_right(resets, at)
    next_start = resets[coming] - BLOCK_S if coming < len(resets) else float("inf")
    if next_start <= at:
        return Block(profile, next_start, resets[coming], False)
    start = max(at // 3600 * 3600, not_before)
    return Block(profile, start, min(start + BLOCK_S, next_start), True)


def blocks_of(db: sqlite3.Connection, period: Period, project: str | None, prices: Prices) -> list[Block]:
    """A block begins with any project's request, so all are gone through."""
    packs.unpack_all(db)
    resets, blocks = defaultdict[str, list[float]](list), defaultdict[str, list[Block]](list)
    for profile, at in db.execute("SELECT profile, at FROM resets ORDER BY at"):
        resets[profile].append(at)
    asked = (
        f"SELECT at, profile, project, model, flags, prompt, {', '.join(FIGURES)} "
        f"FROM {EACH_REQUEST} {WITH_SESSIONS} "
        "WHERE at < ? ORDER BY at"
    )
    start = period.start
    for at, profile, its_project, model, flags, prompt, *figures in db.execute(asked, [period.end]):
        own = blocks[profile]
        if at >= (ended_at := own[-1].end if own else 0):
            own.append(_block_at(at, profile, resets[profile], ended_at))
        if at >= start and project in (None, its_project):
            own[-1].amounts.add(model, flags, prompt, figures, prices)
    return [block for profile in sorted(blocks) for block in blocks[profile] if block.amounts.tokens]
