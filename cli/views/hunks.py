"""Prints the lines of a diff."""

from collections.abc import Callable

from ...system.git.hunks import Hunk
from .output import echo

_COLORS = {"+": "green", "-": "red"}


def show_hunks(hunks: list[Hunk], as_text: Callable[[str], str], with_places: bool = True) -> None:
    for hunk in hunks:
        if with_places and hunk.new_start:
            echo(f"  @@ line {hunk.new_start}", dim=True)
        for line in hunk.lines:
            echo(f"  {line[:1]}{as_text(line[1:])}", fg=_COLORS.get(line[:1]))
