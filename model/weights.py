"""Estimates what the messages since the last compaction weigh, from their size in the transcript."""

import heapq
from collections import Counter
from dataclasses import dataclass, field

from ..sources.transcripts.rows import Row, between, blocks_of
from ..sources.transcripts.tools import KEPT_CHARACTERS
from .book import Book
from .records import Call

BYTES_PER_TOKEN = 4
_IMAGE_TOKENS = 1600  # An image is charged by its area, up to about this, and not by its bytes.
_LARGEST_KEPT = 12


@dataclass(frozen=True, order=True)
class Item:
    tokens: float
    kind: str
    name: str = ""  # As it was written: redact it before it is shown.
    call: Call | None = field(default=None, compare=False)


class Weights:
    def __init__(self) -> None:
        self.by_category = Counter[str]()  # in bytes
        self.largest: list[Item] = []

    def _add(self, category: str, size: int, kind: str, name: str = "", call: Call | None = None) -> None:
        self.by_category[category] += size
        tokens, largest = size / BYTES_PER_TOKEN, self.largest
        if len(largest) < _LARGEST_KEPT:
            heapq.heappush(largest, Item(tokens, kind, name[:KEPT_CHARACTERS], call))
        elif tokens > largest[0].tokens:
            heapq.heapreplace(largest, Item(tokens, kind, name[:KEPT_CHARACTERS], call))

    def add_text(self, row: Row, text: str) -> None:
        images = sum(block.type == "image" for block in blocks_of(row))
        size = len(text.encode(errors="replace")) + images * _IMAGE_TOKENS * BYTES_PER_TOKEN
        if row.is_compact_summary:
            self._add("Summary", size, "Summary", "of what was compacted")
        elif row.is_meta or (row.origin and row.origin.kind != "human") or text.startswith("<"):
            self._add("Notices", size, "Notice", between(text, "summary") or text)
        else:
            self._add("Your prompts", size, "Prompt", text)

    def add_reply(self, row: Row, book: Book) -> None:
        for block in blocks_of(row):
            if call := block.id and book.calls.get(block.id):
                self._add("Tool calls", len(block.input), call.tool, call.subject, call)
            else:
                self.by_category["Replies"] += len(block.text) + len(block.thinking)

    def add_result(self, call: Call, size: int, start: bytes) -> None:
        if b'"image"' in start:
            size = min(size, _IMAGE_TOKENS * BYTES_PER_TOKEN)
        self._add("Tool results", size, call.tool, call.subject, call)
