"""Draws the hunks of a diff: line numbers, syntax colours, and the changed words marked."""

import re
from functools import cached_property, partial
from itertools import groupby

from ..sources.hunks import Hunk
from ..text.cells import clip
from ..text.clean import printable_line
from ..text.numbers import counted
from ..text.redact import redact
from ..text.secrets.words import HIDDEN
from .line import Line, Span, cells_of, padded
from .page import Row
from .syntax import Colorer, changed_words

_BLOCK = 120  # Lines are coloured so many at a time, when they come into view.
_MAX_WRAPS = 12
_BOTH_NUMBERS_FROM = 60
_CODE_FILE = re.compile(
    r"(?i)\.(pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|cs|swift|rb|php|[ch](pp|c)?|exs?|lua|dart|vue|svelte|html?)$"
)
# A hunk may begin in the middle of a private key. A digest has letters of one case.
_KEY_LINE = re.compile(r"\s*(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/]{60,76}={0,2}")
_FILLS = {"+": "added", "-": "removed"}


def _safe(line: str, is_code: bool) -> str:
    text = printable_line(line[:4096])
    return HIDDEN if _KEY_LINE.fullmatch(text) else redact(text, is_code)


class _Block:
    def __init__(self, lines: list[str], is_code: bool, colorer: Colorer | None) -> None:
        self.signs = [line[:1] for line in lines]
        self.texts = [_safe(line[1:], is_code) for line in lines]
        self._colorer = colorer

    @cached_property
    def styles(self) -> list[list[str]]:
        """Each side is coloured as the text that it is."""
        styles: list[list[str]] = [[] for _ in self.texts]
        for other in ("+", "-") if "-" in self.signs else ("-",):
            side = [index for index, sign in enumerate(self.signs) if sign != other]
            colored = self._colorer([self.texts[index] for index in side]) if self._colorer else []
            for index, each in zip(side, colored, strict=False):
                styles[index] = each
        return styles

    @cached_property
    def partners(self) -> dict[int, int]:
        """The nth line of a run that was removed goes with the nth of the run that was added after it."""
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

        return [
            Span("".join(text[place] for place in run), name)
            for name, run in groupby(range(start, end), style)
        ]


def _pieces(text: str, width: int) -> list[tuple[int, int]]:
    pieces, start = list[tuple[int, int]](), 0
    while len(pieces) < _MAX_WRAPS and (start < len(text) or not pieces):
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
    return [Span(gutter, "soft"), *padded([shown_sign, *text], width - len(gutter), fill)]


def hunk_rows(hunks: list[Hunk], path: str, colorer: Colorer | None, width: int, section: int) -> list[Row]:
    """A row's key ends in its line in the new file."""
    is_code = bool(_CODE_FILE.search(path))
    digits = len(
        str(
            max(
                (max(each.old_start or 0, each.new_start or 0) + len(each.lines) for each in hunks), default=0
            )
        )
    )
    rows: list[Row] = []
    ended_at = None
    for hunk in hunks:
        old, new, is_placed = hunk.old_start or 0, hunk.new_start or 0, hunk.new_start is not None
        if rows:
            gap = counted(new - ended_at, "unchanged line") if ended_at and new > ended_at else ""
            rows.append(Row([Span(f"{'⋯':>{digits}}  {gap}", "soft")]))
        for start in range(0, len(hunk.lines), _BLOCK):
            block = _Block(hunk.lines[start : start + _BLOCK], is_code, colorer)
            for index, (sign, text) in enumerate(zip(block.signs, block.texts, strict=True)):
                numbers = ["" if sign == "+" else old, "" if sign == "-" else new]
                numbers = numbers if width >= _BOTH_NUMBERS_FROM else [old if sign == "-" else new]
                gutter = "".join(f"{number:>{digits}} " for number in numbers) if is_placed else ""
                key, room = f"line:{section}.{len(rows)}:{new}", max(4, width - len(gutter) - 2)
                pieces = [(0, len(text))] if cells_of(text) <= room else _pieces(text, room)
                for piece in pieces:
                    is_cut = piece is pieces[-1] and piece[1] < len(text)
                    rows.append(Row(partial(_line, block, index, gutter, piece, is_cut, width), key))
                    gutter = " " * len(gutter)
                old, new = old + (sign != "+"), new + (sign != "-")
        ended_at = new if is_placed else None
    return rows
