"""Cache misses, with their reason where the requests show it."""

from collections.abc import Iterator
from itertools import pairwise

from ...config.model_names import model_label, plain_name
from ...cost.request import FAST, cache_life_s
from ...text.clean import summary
from ...text.numbers import countdown, tokens
from .bills import Bill, Conversation
from .cause import Cause


def name_of(model: str) -> str:
    return summary(model_label(model) or model, 40)


def _reason(before: Bill, bill: Bill, life_s: int) -> tuple[str, str, str]:
    """The habit, the words for this miss, and the advice."""
    if plain_name(before.model) != plain_name(bill.model):
        return (
            "Cache misses after a change of model",
            f"after a change of model from {name_of(before.model)} to {name_of(bill.model)}",
            "Choose the model at the start, or change it just after /clear or /compact.",
        )
    if (gap_s := bill.at - before.at) >= life_s:
        pause = f"after a pause of {countdown(gap_s // 60 * 60)}, past the cache's {countdown(life_s)}"
        if bill.run is before.run or bill.run.opener != "person":
            advice = "Split long commands and agents' tasks, and answer dialogs before the cache goes cold."
            return (
                "Cache misses after a long wait in a turn",
                f"{pause}, for a command, an agent or a dialog",
                advice,
            )
        advice = "Answer before the cache goes cold, or use /compact before you step away."
        return "Cache misses after a pause", pause, advice
    if (before.flags ^ bill.flags) & FAST:
        advice = "Choose fast mode at the start, or change it just after /clear or /compact."
        return "Cache misses after a change of fast mode", "after a change of fast mode", advice
    advice = "A change of tools, MCP servers, effort or instructions does this, so make those between tasks."
    return "Cache misses with no visible reason", "for no reason that the transcript shows", advice


def cache_misses(conversation: Conversation) -> Iterator[Cause]:
    life_s = 300
    for before, bill in pairwise(conversation.bills):
        life_s = cache_life_s(before.figures, life_s)
        if bill.missed and (usd := bill.take_miss()):
            habit, why, advice = _reason(before, bill, life_s)
            what = f"A cache miss wrote {tokens(bill.missed)} tokens again, {why}"
            yield Cause("cache_miss", habit, usd, bill.run, what, advice)
