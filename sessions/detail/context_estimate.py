"""Estimates what fills the context, from the sizes of its parts in the transcript."""

import heapq
from collections import Counter
from dataclasses import dataclass, field, replace

from ...clients.facts import SetupWeight
from ...clients.records import BYTES_PER_TOKEN, KEPT_CHARACTERS, Input
from .records import ToolCall

_LARGEST_KEPT = 12


@dataclass(frozen=True, order=True)
class Item:
    tokens: float
    kind: str
    name: str = ""  # As it was written: redact it before it is shown.
    call: ToolCall | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Estimate:
    categories: dict[str, float]  # They add up to the measured size, where there is one.
    largest: list[Item]


class Weights:
    """The sizes of the messages since the last compaction."""

    def __init__(self) -> None:
        self.by_category = Counter[str]()  # In bytes.
        self._largest: list[Item] = []

    def add(self, category: str, size: int, kind: str, name: str, call: ToolCall | None = None) -> None:
        self.by_category[category] += size
        tokens, largest = size / BYTES_PER_TOKEN, self._largest
        if len(largest) < _LARGEST_KEPT or tokens > largest[0].tokens:
            heapq.heappush(largest, Item(tokens, kind, name[:KEPT_CHARACTERS], call))
            if len(largest) > _LARGEST_KEPT:
                heapq.heappop(largest)

    def add_input(self, given: Input) -> None:
        if given.kind == "summary":
            self.add("Summary", given.size, "Summary", "of what was compacted")
        elif given.kind == "person":
            self.add("Your prompts", given.size, "Prompt", given.text)
        else:
            self.add("Notices", given.size, "Notice", given.text)

    def estimate(self, setup: list[SetupWeight], measured: float | None) -> Estimate:
        categories: dict[str, float] = {}
        for part in setup:
            categories[part.category] = categories.get(part.category, 0) + part.tokens
        categories |= {name: size / BYTES_PER_TOKEN for name, size in self.by_category.items()}
        weighed = sum(categories.values())
        scale = min(1, measured / weighed) if measured and weighed else 1
        scaled = ((name, tokens * scale) for name, tokens in categories.items() if tokens * scale >= 0.5)
        categories = dict(sorted(scaled, key=lambda entry: -entry[1]))
        if measured and measured > weighed:
            categories["The rest"] = measured - weighed
        listed = (Item(part.tokens, part.kind, part.name) for part in setup if part.kind)
        largest = sorted([*self._largest, *listed], reverse=True)[:8]
        return Estimate(categories, [replace(each, tokens=each.tokens * scale) for each in largest])
