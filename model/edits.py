"""The lines that one use of an edit tool changed."""

import os
from collections.abc import Callable

from ..sources.hunks import Hunk, compared, whole_file
from ..state.codec import Json, items, number, string, table


def absolute(path: str, cwd: str) -> str:
    return os.path.normpath(path if path.startswith("/") else os.path.join(cwd, path))


def edit_hunks(result: Json, read_input: Callable[[], Json]) -> list[Hunk]:
    """From the client's own patch. A workflow's agents keep none, and leave only the tool's input."""
    if result.get("type") == "create":
        return whole_file(string(result.get("content")))
    if "structuredPatch" in result:
        return [_hunk(table(piece)) for piece in items(result["structuredPatch"])]
    given = read_input()
    if "content" in given:
        return whole_file(string(given["content"]))
    if "new_source" in given:
        return [compared("", string(given["new_source"]))]
    edits = map(table, items(given.get("edits")) or [given])
    hunks = (compared(string(edit.get("old_string")), string(edit.get("new_string"))) for edit in edits)
    return [hunk for hunk in hunks if hunk.lines]


def _hunk(piece: Json) -> Hunk:
    lines = [line for line in map(string, items(piece.get("lines"))) if not line.startswith("\\")]
    return Hunk(int(number(piece.get("oldStart")) or 0), int(number(piece.get("newStart")) or 0), lines)
