"""What every reader of a file of JSON lines does: it follows the file, and keeps the cursor."""

import math
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..system.jsonl import BATCH_BYTES, LineRef, Lines
from .records import BULK, Cursor, File

UNKNOWN_SHAPE = "it is in a shape that this version of agent-cockpit does not know"
_BULK_BYTES = 4 << 20  # Quicker, but only for the history: a long-lived process would keep the memory.


class LineReader:
    def __init__(self, file: File, cursor: Cursor, depth: int) -> None:
        self.cursor, self._file, self._depth = cursor, file, depth
        self._lines = Lines(file.path, cursor.offset, cursor.marks)
        self.first_at = self.last_at = self.written_at = 0.0
        self.problem = ""

    def has_changed(self) -> bool:
        return self._lines.has_changed()

    def is_cut(self) -> bool:
        return self._lines.is_cut

    def _batches(self, most_bytes: float = math.inf) -> Iterator[Iterable[bytes]]:
        lines, cursor, oversized = self._lines, self.cursor, self._lines.skipped
        yield from lines.batches(most_bytes, _BULK_BYTES if self._depth == BULK else BATCH_BYTES)
        self.problem, self.written_at = lines.error, lines.modified_at
        cursor.offset, cursor.marks = lines.offset, lines.marks
        cursor.skipped += lines.skipped - oversized

    def _refs(self, batch: list[bytes]) -> Iterator[LineRef]:
        """Where each line of the latest batch is."""
        lines = self._lines
        starts = accumulate(map(len, batch), initial=lines.offset - sum(map(len, batch)))
        return (LineRef(lines.path, at, len(line)) for at, line in zip(starts, batch, strict=False))
