"""What is said of a session's collisions, and of its conflicts with other worktrees."""

from collections.abc import Sequence

from ...state.keeper_state import Overlap
from ..ui.line import Span, shown
from ..ui.page import Row
from ..ui.widgets import note


def overlap_spans(
    collisions: Sequence[Overlap], conflicts: Sequence[Overlap], is_short: bool
) -> list[list[Span]]:
    """Those of each kind. The file comes first, since a narrow pane cuts the end."""

    def said(overlap: Overlap, word: str, style: str) -> Span:
        files = overlap.files.rpartition("/")[2] if is_short else overlap.files
        return Span(shown(f"{word}: {files} with {overlap.name}"), style)

    kinds = ((collisions, "▲ collision", "amber"), (conflicts, "would conflict", "soft"))
    return [[said(each, word, style) for each in found] for found, word, style in kinds if found]


def overlap_rows(collisions: Sequence[Overlap], conflicts: Sequence[Overlap], width: int) -> list[Row]:
    spans = (span for kind in overlap_spans(collisions, conflicts, is_short=True) for span in kind)
    return [row for span in spans for row in note(span.text, width, span.style)]
