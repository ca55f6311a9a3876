"""The likely price of an agent's next request, from its earlier ones. It errs on the high side."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from ..config.model_names import plain_name
from ..config.prices import Prices
from .request import Request, cache_life_s
from .tally import Tally

_SETUP_TOKENS = 20_000  # The instructions and tools of an agent that has made no request yet.
_LEAST_OUTPUT, _SUMMARY_OUTPUT = 400, 6000
# Margins: on the last price, on known tokens, on tokens that are guessed from characters, and on a reply.
_ON_PRICE, _ON_KNOWN, _ON_GUESSED, _ON_OUTPUT = 1.25, 1.1, 1.3, 1.5
_MOST_GROWTH = 2.0
_LAPSES_EARLIER_S = 15  # A cache's life begins with the request, and we know the time of the reply.


class Planned(Struct):
    """What is known of a request before it is sent."""

    model: str
    at: float
    tokens: int  # A guess at the prompt, for when no earlier request tells its size.
    new_tokens: int = 0
    flags: int = 0
    is_whole: bool = True  # `tokens` includes the instructions and tools.
    is_compaction: bool = False
    was_compacted: bool = False  # Since the last request.
    is_resumed: bool = False  # Since then too. A new process may send other instructions, and miss the cache.
    cache_life_s: int = 300  # For when no earlier request tells it.


def usd_of(model: str, flags: int, figures: Sequence[int], prices: Prices) -> float:
    """As a budget counts it."""
    return sum(Tally().charge(model, flags, figures, prices))


def _was_cold(earlier: Request | None, request: Request, life_s: int) -> bool:
    """Whether the request wrote its prompt for a reason that the next request does not share."""
    if request.figures[3] * 2 >= request.context_tokens:
        return False
    return (
        earlier is None
        or request.at - earlier.at > life_s - _LAPSES_EARLIER_S
        or plain_name(earlier.model) != plain_name(request.model)
        or request.context_tokens < earlier.context_tokens
    )


def _by_tokens(
    planned: Planned, read: int, written: float, output: int, life_s: int, prices: Prices
) -> float:
    output = max(output, _SUMMARY_OUTPUT if planned.is_compaction else _LEAST_OUTPUT)
    writes = (0, int(written)) if life_s > 300 else (int(written), 0)
    figures = (1, 0, int(output * _ON_OUTPUT), int(read * _ON_KNOWN), *writes, 0, 0, 0)
    return usd_of(planned.model, planned.flags, figures, prices)


def _by_trend(planned: Planned, usual: Sequence[Request], prices: Prices) -> float:
    """The last price again, or more if the last two have risen."""
    costs = [usd_of(planned.model, planned.flags, each.figures, prices) for each in usual[-3:]]
    rises = [later / earlier for earlier, later in pairwise(costs) if earlier]
    growth = min(*rises, _MOST_GROWTH) if len(rises) == 2 else 1
    return costs[-1] * max(_ON_PRICE, growth * _ON_KNOWN) if costs else 0.0


def likely_usd(
    planned: Planned, earlier: Sequence[Request], alike: Sequence[Request], prices: Prices
) -> float:
    """`earlier` are the agent's last few requests. Without any, `alike` are other agents' first ones."""
    life_s = planned.cache_life_s
    for request in earlier:
        life_s = cache_life_s(request.figures, life_s)
    if not earlier:
        setup = 0 if alike or (planned.is_whole and planned.tokens) else _SETUP_TOKENS
        own = _by_tokens(planned, 0, (planned.tokens + setup) * _ON_KNOWN, 0, life_s, prices)
        return max([own, *(_by_trend(planned, [each], prices) for each in alike)])
    last, output = earlier[-1], max(each.figures[2] for each in earlier)
    if planned.was_compacted:
        tokens = planned.tokens + (0 if planned.is_whole else _SETUP_TOKENS)
        return _by_tokens(planned, 0, tokens * _ON_GUESSED, output, life_s, prices)
    pairs = zip([None, *earlier], earlier, strict=False)
    usual = [request for before, request in pairs if not _was_cold(before, request, life_s)]
    # Until a request has read the cache, nothing shows that this provider keeps one.
    is_warm = (
        bool(usual and usual[-1].figures[3] * 2 >= usual[-1].context_tokens)
        and not planned.is_resumed
        and planned.at - last.at < life_s - _LAPSES_EARLIER_S
        and plain_name(planned.model) == plain_name(last.model)
    )
    read = last.context_tokens if is_warm else 0
    written = (last.context_tokens - read) * _ON_KNOWN + last.figures[2] + planned.new_tokens * _ON_GUESSED
    by_tokens = _by_tokens(planned, read, written, output, life_s, prices)
    return max(by_tokens, _by_trend(planned, usual or earlier[-1:], prices))
