"""How full a session's context is, and with what."""

import json
import re
from dataclasses import dataclass

from ..config.model_names import plain_name
from ..state.client import Client
from ..state.context import Context, context_of, is_on
from ..state.live import Live
from ..state.slow import Slow
from .cached import Cached
from .conversation import Conversation
from .listings import Listings
from .weights import BYTES_PER_TOKEN, Item

_SMALL_WINDOW, _LARGE_WINDOW = 200_000, 1_000_000
_HAS_SMALL_WINDOW = re.compile(r"(haiku|sonnet|opus)-4(-[0-6])?|3-.*")


def context_now(main: Conversation, cached: Cached) -> Context | None:
    """The pill's figures. Where the transcript is ahead of the status line, the same sums on its figures."""
    client, compaction = cached.client, main.compactions[-1] if main.compactions else None
    pills = context_of(client, cached.live, cached.slow, cached.variable)
    recorded_at = max(main.tokens_at, compaction.at if compaction else 0)
    if not recorded_at or (pills and (pills.tokens == main.tokens or cached.live.tokens_at >= recorded_at)):
        return pills
    last = next((stretch.tokens_after for stretch in reversed(main.stretches) if stretch.tokens_after), None)
    is_small = _HAS_SMALL_WINDOW.fullmatch(plain_name(main.model_id)) and (last or 0) <= _SMALL_WINDOW
    is_small = is_small or is_on(cached.variable("CLAUDE_CODE_DISABLE_1M_CONTEXT"))
    recorded = Client(
        context_tokens=last,
        output_tokens=main.output_tokens,
        model_id=client.model_id or main.model_id,
        context_size=client.context_size or (_SMALL_WINDOW if is_small else _LARGE_WINDOW),
        compaction_window=client.compaction_window,
    )
    slow = Slow()
    slow.settings = cached.slow.settings
    if compaction:
        slow.compacted_at, slow.compacted_to_tokens = compaction.at, compaction.tokens_after
    return context_of(recorded, Live(tokens_at=main.tokens_at), slow, cached.variable)


@dataclass(frozen=True)
class Estimate:
    categories: dict[str, float]  # They add up to the measured size, where there is one.
    largest: list[Item]


def tokens_in(value: object) -> float:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(text.encode(errors="replace")) / BYTES_PER_TOKEN


def estimate(main: Conversation, listings: Listings, measured: float | None) -> Estimate:
    tools = [Item(tokens_in(tool), "Tool", name) for name, tool in listings.tools.items()]
    memory = [Item(tokens_in(text), "Memory", path) for path, (_, text) in listings.memory.items()]
    categories = {
        "System prompt": tokens_in(listings.system_prompt),
        "Tools": sum(item.tokens for item in tools),
        "Skills, agents": tokens_in(
            " ".join([*(listings.skills or {}).values(), *(listings.agents or {}).values()])
        ),
        "Memory files": sum(item.tokens for item in memory),
        **{name: size / BYTES_PER_TOKEN for name, size in main.weights.by_category.items()},
    }
    weighed = sum(categories.values())
    scale = min(1, measured / weighed) if measured and weighed else 1
    categories = {name: tokens * scale for name, tokens in categories.items() if tokens * scale >= 0.5}
    categories = dict(sorted(categories.items(), key=lambda entry: -entry[1]))
    if measured and measured > weighed:
        categories["The rest"] = measured - weighed
    largest = sorted([*main.weights.largest, *tools, *memory], reverse=True)[:8]
    return Estimate(
        categories, [Item(each.tokens * scale, each.kind, each.name, each.call) for each in largest]
    )
