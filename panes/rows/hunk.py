"""Draws the hunks of a diff: line numbers, syntax colours, and the changed words marked."""

import math
import re
from collections.abc import Callable
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

from ...system.git.hunks import Hunk
from ...text.cells import clip
from ...text.code import safe_line
from ...text.numbers import counted
from ...text.verbatim import verbatim_line
from ..ui.line import Line, Span, cells_of, padded, soft
from ..ui.page import Row
from ..ui.syntax import Colorer, changed_words

MAX_LINES = 3000  # Of one page.
_BLOCK = 120  # Lines are coloured so many at a time, when they come into view.
_MAX_WRAPS = 12
_BOTH_NUMBERS_FROM = 60
_FILLS = {"+": "added", "-": "removed"}


class Spot(NamedTuple):
    """Where a row stands in a diff."""

    section: int
    hunk: int
    row: int  # In the hunk's lines.
    line: int  # In the new file.

    @property
    def key(self) -> str:
        return "line:{}.{}.{}:{}".format(*self)


def spot_of(key: str) -> Spot | None:
    found = re.match(r"line:(\d+)\.(\d+)\.(\d+):(\d+)", key)
    return Spot(*map(int, found.groups())) if found else None


class _Block:
    def __init__(self, lines: list[str], safe: Callable[[str], str], colorer: Colorer | None) -> None:
        self.signs = [line[:1] for line in lines]
        self.texts = [safe(line[1:]) for line in lines]
        self._colorer = colorer

    @cached_property
    def styles(self) -> list[list[str]]:
        """The old and the new side are coloured separately, each as continuous code."""
        styles: list[list[str]] = [[] for _ in self.texts]
        for other in ("+", "-") if "-" in self.signs else ("-",):
            side = [index for index, sign in enumerate(self.signs) if sign != other]
            colored = self._colorer([self.texts[index] for index in side]) if self._colorer else []
            for index, each in zip(side, colored, strict=False):
                styles[index] = each
        return styles

    @cached_property
    def partners(self) -> dict[int, int]:
        """Pairs the nth of some removed lines with the nth of the added lines that follow them."""
        pairs: dict[int, int] = {}
        for run in re.finditer(r"(-+)(\++)", "".join(sign or " " for sign in self.signs)):
            for old, new in zip(range(*run.span(1)), range(*run.span(2)), strict=False):
                pairs[old], pairs[new] = new, old
        return pairs

    def spans(self, index: int, start: int, end: int) -> Line:
        text, styles, fill = self.texts[index], self.styles[index], _FILLS.get(self.signs[index])
        marked: set[int] = set()
        if (partner := self.partners.get(index)) is not None:
            marked = changed_words(*(self.texts[each] for each in sorted((index, partner))))[index > partner]

        def style(place: int) -> str:
            if place in marked:
                return f"bold on-{fill}-word"
            return f"{styles[place] if place < len(styles) else ''} {f'on-{fill}' if fill else ''}"

        runs = groupby(range(start, end), style)
        return [Span("".join(text[place] for place in run), name) for name, run in runs]


def pieces_of(text: str, width: int, most: float = math.inf) -> list[tuple[int, int]]:
    """Where each part of a wrapped line starts and ends. No character is left out."""
    pieces, start = list[tuple[int, int]](), 0
    while len(pieces) < most and (start < len(text) or not pieces):
        rest = text[start : start + width * 2]
        end = start + max(bool(rest), len(rest[:width] if rest.isascii() else clip(rest, width, "")))
        if end < len(text) and (space := text.rfind(" ", start + width // 2, end)) > 0:
            end = space + 1
        pieces.append((start, end))
        start = end
    return pieces


def _line(block: _Block, index: int, gutter: str, piece: tuple[int, int], is_cut: bool, width: int) -> Line:
    sign = block.signs[index]
    fill = f"on-{_FILLS[sign]}" if sign in _FILLS else ""
    shown_sign = Span(f"{sign.replace('-', '−') if piece[0] == 0 else ' ':1} ", f"bold {fill}")
    text = [*block.spans(index, *piece), *([Span("……", fill)] if is_cut else [])]
    return [soft(gutter), *padded([shown_sign, *text], width - len(gutter), fill)]


def hunk_rows(
    hunks: list[Hunk], path: str, colorer: Colorer | None, width: int, section: int, is_whole: bool = False
) -> list[Row]:
    """A row's key is its `Spot`. A diff that is to be allowed `is_whole`."""
    safe = verbatim_line if is_whole else partial(safe_line, path=path)
    most = math.inf if is_whole else _MAX_WRAPS
    ends = (max(each.old_start or 0, each.new_start or 0) + len(each.lines) for each in hunks)
    digits = len(str(max(ends, default=0)))
    rows: list[Row] = []
    ended_at = None
    for number, hunk in enumerate(hunks):
        old, new, is_placed = hunk.old_start or 0, hunk.new_start or 0, hunk.new_start is not None
        if rows:
            gap = counted(new - ended_at, "unchanged line") if ended_at and new > ended_at else ""
            rows.append(Row([soft(f"{'⋯':>{digits}}  {gap}")]))
        for start in range(0, len(hunk.lines), _BLOCK):
            block = _Block(hunk.lines[start : start + _BLOCK], safe, colorer)
            for index, (sign, text) in enumerate(zip(block.signs, block.texts, strict=True)):
                numbers = ["" if sign == "+" else old, "" if sign == "-" else new]
                numbers = numbers if width >= _BOTH_NUMBERS_FROM else [old if sign == "-" else new]
                gutter = "".join(f"{each:>{digits}} " for each in numbers) if is_placed else ""
                key, room = Spot(section, number, start + index, new).key, max(4, width - len(gutter) - 2)
                pieces = [(0, len(text))] if cells_of(text) <= room else pieces_of(text, room, most)
                for piece in pieces:
                    is_cut = piece is pieces[-1] and piece[1] < len(text)
                    rows.append(Row(partial(_line, block, index, gutter, piece, is_cut, width), key))
                    gutter = " " * len(gutter)
                old, new = old + (sign != "+"), new + (sign != "-")
        ended_at = new if is_placed else None
    return rows
