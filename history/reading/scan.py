"""One reading of a part of one file, as a worker process does it."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec import Struct

from ...sources.agent_files import meta_path, read_meta
from ...sources.transcripts.lines import TAIL, USAGE, Lines, Rewritten
from ...sources.transcripts.rows import ROW, BilledRow, Row, parse_as
from ...text.clean import summary
from ..index.packs import Pack
from ..index.records import MAIN, Record
from ..index.store import CallEnd
from .finding import Found

STEP_BYTES = 32 << 20
_SHORT_BYTES = 1500  # Up to here, parsing a line is as quick as finding out whether it is needed.
# The first of these in a line says what it is: only what comes later can be a tool's own JSON.
# It begins with the end of the two keys, which is far rarer than their first quote.
_TELLING = re.compile(rb'e":(?<="type":|"role":) ?"(assistant|tool_use|user|attachment|progress|api-request)')
_SIGN_BYTES = len('e":"user","message":{"role":"user"')
_UNTOLD = (b"", b"\n", 0)  # No long line begins with its end.
_ENDINGS = (b"}\n", b"}\r\n")
_RARE = frozenset(("system", "cost-state", "ai-title", "custom-title"))
_NO_ROW = Row()

AnyRow = BilledRow | Row
T = TypeVar("T", bound=AnyRow)


def _make_malloc_reuse_its_pages() -> None:
    """glibc does so once it has seen a larger block freed. Fresh pages would add a tenth to the reading."""
    bytes(16 << 20)


_make_malloc_reuse_its_pages()


class Task(Struct):
    file: Found
    offset: int = 0
    marks: int = 0
    carry: bytes = b"{}"  # What the reader remembers of the lines before.
    broken: int = 0
    has_transcript: bool = True  # For a journal.
    detail_from: float = 0.0
    also: "Task | None" = None  # The other reader's, if one reading can serve both.


class Batch(Struct):
    task: Task  # As it stands afterwards.
    records: list[Record] = []
    packs: list[Pack] = []
    title: str = ""
    ends: list[CallEnd] = []  # Of earlier calls.
    is_whole: bool = True
    error: str = ""
    also: "Batch | None" = None


def _kind_of(line: bytes) -> tuple[bytes, bytes, int]:
    """The kind, a sign of it that no other kind of line has there by chance, and the sign's place."""
    if told := _TELLING.search(line, 0, _SHORT_BYTES):
        return told[1], line[told.start() : told.start() + _SIGN_BYTES], told.start()
    return _UNTOLD


class Scan:
    def __init__(self, task: Task) -> None:
        self.task, self.batch = task, Batch(task)
        self._lines = Lines(task.file.path, task.offset, task.marks)
        if task.offset and self._lines.was_rewritten():
            task.offset, task.carry, task.broken = 0, b"{}", 0
            self._lines = Lines(task.file.path)

    def batches(self) -> Iterator[list[bytes]]:
        task, lines = self.task, self._lines
        try:
            yield from lines.batches(STEP_BYTES)
        except Rewritten:  # Just now.
            self.batch.is_whole = False
            return
        self.batch.is_whole = lines.offset < task.offset + STEP_BYTES
        task.offset, task.marks, self.batch.error = lines.offset, lines.marks, lines.error
        task.broken += lines.skipped
        if self.batch.is_whole and lines.is_cut and task.file.kind != "journal":
            self.batch.error = "its last line is cut off"

    def rows(self, decoder: "msgspec.json.Decoder[T]", skipped: Iterable[str]) -> Iterator[list[T | Row]]:
        """Of a long line of the `skipped` kinds only the kind is read, once a row has named the project.

        Those first rows, and any of the rare kinds, are read whole whatever the decoder.
        """
        stand_ins = {kind.encode(): Row(kind) for kind in skipped}
        decode, is_placed = decoder.decode, False
        kind, sign, at = _UNTOLD
        for lines in map(iter, self.batches()):
            rows: list[T | Row] = []
            while not is_placed and (line := next(lines, None)):
                rows.append(first := self._tolerantly(ROW, line))
                is_placed = bool(first.cwd and first.timestamp)
            for line in lines:
                if len(line) > _SHORT_BYTES and line.endswith(_ENDINGS):
                    if not line.startswith(sign, at):  # Most are like the last, and this is far quicker.
                        kind, sign, at = _kind_of(line)
                    if kind in stand_ins and line.rfind(USAGE, TAIL) < 0:
                        rows.append(stand_ins[kind])
                        continue
                try:
                    row = decode(line)
                except (msgspec.DecodeError, ValueError, RecursionError):
                    row = self._tolerantly(decoder, line)
                if row.type in _RARE:
                    row = self._tolerantly(ROW, line)
                rows.append(row)
            yield rows

    def _tolerantly(self, decoder: "msgspec.json.Decoder[T]", line: bytes) -> T | Row:
        self.task.broken += (row := parse_as(decoder, line)) is None
        return row or _NO_ROW

    def agent_type(self) -> str:
        file = self.task.file
        if file.kind != "agent":
            return MAIN
        usual = "workflow-subagent" if "/workflows/" in file.path.rpartition("/subagents")[2] else "agent"
        return summary(read_meta(meta_path(file.path)).type, 80) or usual


def agent_of(row: AnyRow, usual: str) -> str:
    if usual != MAIN:
        return usual
    if row.is_sidechain:
        return "agent"
    return "teammate" if row.team_name and row.agent_name != "team-lead" else MAIN
