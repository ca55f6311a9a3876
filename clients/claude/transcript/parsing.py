"""Parses a transcript's lines, and as few of them as a reader's depth allows."""

import math
import re
from collections.abc import Iterable

import msgspec

from ...decoding import parse_as
from ...records import DETAIL, EVENTS, Cursor
from .rows import BILLED_ROW, ROW, BilledRow, Row

AnyRow = BilledRow | Row
_COPY = b'{"type":"api-request'  # The client's copy of each request: most of a transcript's bytes.
_PAST_COPY = _COPY + b"\xff"  # Two comparisons take a third of the time of `startswith`.
# After a crash, the next row is written onto a torn line's end. So a line that has a reply's usage this
# near to its end is parsed, whatever it begins with.
_USAGE, _TAIL = b'"output_tokens"', -1600
_SHORT_BYTES = 1500  # Up to here, parsing a line is as quick as finding out whether it is needed.
# A line's first match tells its kind: only later matches can be within a tool's own JSON.
# The pattern begins with the end of the two keys, which is far rarer than their first quote.
_TELLING = re.compile(rb'e":(?<="type":|"role":) ?"(assistant|tool_use|user|attachment|progress|api-request)')
_SIGN_BYTES = len('e":"user","message":{"role":"user"')
_UNTOLD = (b"", b"\n", 0)  # For a line of no known kind. No long line begins with a newline.
_BRACE = ord("}")
_RARE = frozenset(("system", "cost-state", "ai-title", "custom-title", "summary", "progress", "continued-in"))
_NO_ROW = Row()


def is_wanted(line: bytes) -> bool:
    return not _COPY <= line < _PAST_COPY or line.rfind(_USAGE, _TAIL) >= 0


def _kind_of(line: bytes) -> tuple[bytes, bytes, int]:
    """The kind, a sign of it that no other kind of line has there by chance, and the sign's place."""
    if told := _TELLING.search(line, 0, _SHORT_BYTES):
        return told[1], line[told.start() : told.start() + _SIGN_BYTES], told.start()
    return _UNTOLD


class Parser:
    def __init__(self, depth: int, cursor: Cursor) -> None:
        """The `cursor` counts the lines that are no rows."""
        self.is_placed = False  # Until a row has named the folder, every row is parsed whole.
        self._cursor, self._is_whole = cursor, depth >= EVENTS
        needed_from = {"api-request": math.inf, "progress": math.inf, "attachment": DETAIL, "user": EVENTS}
        shape = Row if self._is_whole else BilledRow  # A loop over rows of one type is quicker.
        self._stand_ins = {
            kind.encode(): shape(type=kind) for kind, least in needed_from.items() if depth < least
        }

    def whole(self, line: bytes) -> AnyRow:
        """A row with an odd field that has nothing to do with money still counts its request."""
        if row := parse_as(ROW, line):
            self.is_placed = self.is_placed or bool(row.cwd and row.timestamp)
            return row
        billed = parse_as(BILLED_ROW, line)
        self._cursor.skipped += not (billed and billed.type == "assistant")
        return billed or _NO_ROW

    def rows(self, lines: Iterable[bytes]) -> list[AnyRow]:
        """Of a long line that is not needed, only the kind is read."""
        rows: list[AnyRow] = []
        decode, stand_ins = (ROW if self._is_whole else BILLED_ROW).decode, self._stand_ins
        kind, sign, at = _UNTOLD
        for line in lines:
            if _COPY <= line < _PAST_COPY and line.rfind(_USAGE, _TAIL) < 0:  # `is_wanted`, without a call.
                continue
            if not self.is_placed:
                rows.append(self.whole(line))
                continue
            if len(line) > _SHORT_BYTES and (line[-2] == _BRACE or line.endswith(b"}\r\n")):
                if not line.startswith(sign, at):  # Most lines are like the last, which is quick to test.
                    kind, sign, at = _kind_of(line)
                is_skipped = kind in stand_ins and line.rfind(_USAGE, _TAIL) < 0
                if is_skipped and not (kind == b"progress" and b'"agent_progress"' in line):
                    rows.append(stand_ins[kind])
                    continue
            try:
                row = decode(line)
            except (msgspec.DecodeError, ValueError, RecursionError):
                row = self.whole(line)
            if row.type != "assistant" and row.type in _RARE and not self._is_whole:
                row = self.whole(line)
            rows.append(row)
        return rows
