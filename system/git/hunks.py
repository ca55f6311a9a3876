"""The hunks of a diff: parsed from git's output, or made by comparing texts."""

import re
from dataclasses import dataclass
from itertools import accumulate

from ..line_diff import Block, differing

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
CONTEXT = 3  # Unchanged lines around a change.


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int | None  # None where the place in the file is not known.
    new_start: int | None
    lines: list[str]  # Each begins with a space, `+` or `-`.

    def numbered(self) -> list[int]:
        """Each line's number in the new file. A removed line has that of the line that follows it."""
        steps = (not line.startswith("-") for line in self.lines[:-1])
        return list(accumulate(steps, initial=self.new_start or 0))

    def _changed(self) -> list[int]:
        return [
            number
            for number, line in zip(self.numbered(), self.lines, strict=False)
            if line[:1] in ("+", "-")
        ]

    @property
    def first_changed(self) -> int:
        """0 if its place is not known."""
        return min(self._changed(), default=0) if self.new_start else 0

    @property
    def last_changed(self) -> int:
        return max(self._changed(), default=0) if self.new_start else 0


def lines_of(text: str) -> list[str]:
    """Only a newline ends a line, as for git and an editor."""
    return text.removesuffix("\n").split("\n") if text else []


def whole_file(text: str) -> list[Hunk]:
    return [Hunk(0, 1, [f"+{line}" for line in lines_of(text)])] if text else []


def grouped(blocks: list[Block]) -> list[list[Block]]:
    """The blocks of each hunk."""
    groups: list[list[Block]] = []
    for block in blocks:
        if not groups or block.old_start - groups[-1][-1].old_end > 2 * CONTEXT:
            groups.append([])
        groups[-1].append(block)
    return groups


def hunk_of(old: list[str], new: list[str], group: list[Block], context: int = CONTEXT) -> Hunk:
    start = at = max(0, group[0].old_start - context)
    lines: list[str] = []
    for block in group:
        lines += (f" {line}" for line in old[at : block.old_start])
        lines += (f"-{line}" for line in old[block.old_start : block.old_end])
        lines += (f"+{line}" for line in new[block.new_start : block.new_end])
        at = block.old_end
    lines += (f" {line}" for line in old[at : at + context])
    return Hunk(start + bool(old), start + group[0].new_start - group[0].old_start + bool(new), lines)


def compared(old: str, new: str) -> Hunk:
    """The difference between two fragments whose place in the file is unknown."""
    before, after = lines_of(old), lines_of(new)
    blocks = differing(before, after)
    return Hunk(None, None, hunk_of(before, after, blocks, len(before)).lines if blocks else [])


def changed(old: str, new: str) -> list[Hunk]:
    """The difference between two whole files."""
    before, after = lines_of(old), lines_of(new)
    return [hunk_of(before, after, group) for group in grouped(differing(before, after))]


def parse_unified(diff: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    in_hunk = False
    for line in lines_of(diff):
        if header := _HEADER.match(line):
            hunks.append(Hunk(int(header[1]), int(header[2]), []))
            in_hunk = True
        elif line.startswith("diff "):
            in_hunk = False
        elif in_hunk and line[:1] in " +-":
            hunks[-1].lines.append(line or " ")
    return hunks


def cut_to(hunks: list[Hunk], room: int) -> tuple[list[Hunk], int]:
    """The hunks as far as they fit in so many lines, and the number of lines that do not."""
    kept, left_out = list[Hunk](), max(0, sum(len(hunk.lines) for hunk in hunks) - room)
    for hunk in hunks:
        if room > 0:
            kept.append(Hunk(hunk.old_start, hunk.new_start, hunk.lines[:room]))
        room -= len(hunk.lines)
    return kept, left_out
