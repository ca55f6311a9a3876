"""The 5-hour blocks of a plan's limit. Each profile has its own."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict

from msgspec import Struct, field

from ...config.prices import Prices
from ...cost.request import FIGURES
from ...cost.tally import Tally
from ...state.limits import SPANS_S
from ..index import packs
from ..index.database import WITH_SESSIONS
from .filters import Scope
from .spending import EACH_REQUEST

BLOCK_S = SPANS_S["five_hour"]


class Block(Struct):
    profile: str
    start: float
    end: float
    is_estimated: bool  # The client reported no end.
    tally: Tally = field(default_factory=Tally)


def _block_at(at: float, profile: str, resets: list[float], not_before: float) -> Block:
    """An estimated block begins on the hour, and gives way to the reported blocks on either side."""
    coming = bisect_right(resets, at)
    next_start = resets[coming] - BLOCK_S if coming < len(resets) else float("inf")
    if next_start <= at:
        return Block(profile, next_start, resets[coming], False)
    start = max(at // 3600 * 3600, not_before)
    return Block(profile, start, min(start + BLOCK_S, next_start), True)


def blocks_of(db: sqlite3.Connection, scope: Scope, prices: Prices) -> list[Block]:
    """Any project's request can begin a block, so all projects' requests are read."""
    packs.unpack_all(db)
    resets, blocks = defaultdict[str, list[float]](list), defaultdict[str, list[Block]](list)
    for profile, at in db.execute("SELECT profile, at FROM resets ORDER BY at"):
        resets[profile].append(at)
    columns = f"at, profile, project, branch, model, flags, prompt, {', '.join(FIGURES)}"
    asked = f"SELECT {columns} FROM {EACH_REQUEST} {WITH_SESSIONS} WHERE at < ? ORDER BY at"
    start = scope.period.start
    for at, profile, project, branch, model, flags, prompt, *figures in db.execute(asked, [scope.period.end]):
        own = blocks[profile]
        if at >= (ended_at := own[-1].end if own else 0):
            own.append(_block_at(at, profile, resets[profile], ended_at))
        if at >= start and scope.has(project, profile) and scope.branch in (None, branch):
            own[-1].tally.charge(model, flags, figures, prices, prompt)
    return [block for profile in sorted(blocks) for block in blocks[profile] if block.tally.tokens]
