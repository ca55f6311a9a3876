"""The pieces of a diff, and the ways to come by them."""

import difflib
import re
from dataclasses import dataclass

_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_MAX_COMPARED_LINES = 2000  # Comparing takes the square of this.


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int | None  # None where the place in the file is not known.
    new_start: int | None
    lines: list[str]  # Each begins with a space, `+` or `-`.


def lines_of(text: str) -> list[str]:
    """Only a newline ends a line, as for git and an editor."""
    return text.removesuffix("\n").split("\n") if text else []


def whole_file(text: str) -> list[Hunk]:
    return [Hunk(0, 1, [f"+{line}" for line in lines_of(text)])] if text else []


def compared(old: str, new: str) -> Hunk:
    """Of two fragments, whose place is unknown."""
    before, after = lines_of(old), lines_of(new)
    if max(len(before), len(after)) > _MAX_COMPARED_LINES:
        return Hunk(None, None, [*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = difflib.unified_diff(before, after, n=_MAX_COMPARED_LINES, lineterm="")
    return Hunk(None, None, list(lines)[3:])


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
