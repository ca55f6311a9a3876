"""All that a dialog asks the user to allow. Nothing is cut."""

from ...clients.dialogs import Dialog
from ...config import paths
from ...text.verbatim import verbatim, verbatim_line
from ..ui.line import Span
from ..ui.page import BLANK, Row
from ..ui.syntax import colorer_for
from ..ui.widgets import note
from .hunk import hunk_rows, pieces_of


def _quoted(text: str, width: int, style: str) -> list[Row]:
    """A wrap is marked, so that it cannot pass for a line break."""
    return [
        Row([Span("↳ " if start else "│ ", "soft"), Span(line[start:end], style)])
        for line in verbatim(text)
        for start, end in pieces_of(line, width - 2)
    ]


def dialog_rows(dialog: Dialog, width: int) -> list[Row]:
    rows = _quoted(dialog.text, width, "bold" * (dialog.kind == "permission")) if dialog.text else []
    if dialog.path:
        rows += note(verbatim_line(paths.with_tilde(dialog.path)), width, "bold")
    if dialog.hunks:
        drawn = hunk_rows(dialog.hunks, dialog.path, colorer_for(dialog.path), width, 0, is_whole=True)
        rows += [Row(row.content) for row in drawn]
    rows += [BLANK] * bool(rows and dialog.details)
    for name, value in dialog.details.items():
        for line in verbatim(f"{name}: {value}"):
            rows += note(line, width, "soft" if name == "description" else "")
    if dialog.reason:
        rows += [BLANK, *(row for line in verbatim(dialog.reason) for row in note(line, width, "amber"))]
    return rows
