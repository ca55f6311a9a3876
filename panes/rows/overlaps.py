"""What is said of a session's collisions, and of its conflicts with other worktrees."""

from collections.abc import Sequence

from ...state.keeper_state import Overlap
from ..ui.line import shown
from ..ui.page import Row
from ..ui.widgets import note


def _short(overlap: Overlap) -> str:
    return overlap.files.rpartition("/")[2]


def overlap_rows(collisions: Sequence[Overlap], conflicts: Sequence[Overlap], width: int) -> list[Row]:
    said = [(f"▲ Collides with {each.name} in {_short(each)}", "amber") for each in collisions]
    said += [(f"Merging would conflict with {each.name} in {_short(each)}", "soft") for each in conflicts]
    return [row for text, style in said for row in note(shown(text), width, style)]
