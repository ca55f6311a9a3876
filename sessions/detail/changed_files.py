"""Changed files, by the edit tools or by git, in one shape."""

import os
from bisect import insort
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from ...state import files
from ...system.contents import MAX_FILE_BYTES
from ...system.git.changes import Change, Changes, read_hunks
from ...system.git.hunks import Hunk, lines_of
from ...text.folders import is_in
from .records import ToolCall

_START = attrgetter("at")


class ChangedFile(Struct):
    path: str  # Absolute.
    letter: str
    added: int | None = 0
    removed: int | None = 0
    edits: list[ToolCall] = []
    git: Change | None = None
    changed_at: float = 0.0


def letter_of(first: str, last: str) -> str:
    """A file's letter, from those of its first change and its last."""
    return last if last == "D" else "M" if first == "D" else first


def edited_files(
    edits: Iterable[ToolCall], into: dict[str, ChangedFile] | None = None
) -> dict[str, ChangedFile]:
    """A file's counts are the sums of its edits, as the client counts them."""
    found = {} if into is None else into
    for call in edits:
        path = call.path
        file = found.get(path) or found.setdefault(path, ChangedFile(path, "M"))
        file.added, file.removed = (file.added or 0) + call.added, (file.removed or 0) + call.removed
        insort(file.edits, call, key=_START)
        file.letter, file.changed_at = (
            letter_of(file.edits[0].letter, file.edits[-1].letter),
            file.edits[-1].at,
        )
    return found


def as_the_session_spells(path: str, project: str, real_project: str) -> str:
    """Git follows links, and the session's own paths do not."""
    return project + path[len(real_project) :] if is_in(path, real_project) else path


def git_files(changes: Changes, project: str) -> dict[str, ChangedFile]:
    real = os.path.realpath(project)
    stamps = dict(zip(changes.status.changed, changes.stamps, strict=True))
    found: dict[str, ChangedFile] = {}
    for change in changes.files:
        path = as_the_session_spells(f"{changes.checkout.root}/{change.path}", project.rstrip("/"), real)
        changed_at = (stamps.get(change.path) or (0,))[0] / 1e9
        found[path] = ChangedFile(path, change.letter, change.added, change.removed, [], change, changed_at)
    return found


def hunks_of_edit(call: ToolCall, path: str) -> list[Hunk]:
    hunks = call.run.client.hunks_at(call.ref, call.result, call.id)
    return [_placed(hunk, path) if hunk.new_start is None else hunk for hunk in hunks]


def _placed(hunk: Hunk, path: str) -> Hunk:
    """Adds the line at which the hunk's new text stands today, if the file has that text once."""
    new = "\n".join(line[1:] for line in hunk.lines if not line.startswith("-"))
    if not os.path.isfile(path) or files.size(path) > MAX_FILE_BYTES:
        return hunk
    try:
        text = files.read(path).decode(errors="replace")
    except OSError:
        return hunk
    start = len(lines_of(text.partition(new)[0] + "x")) if new and text.count(new) == 1 else None
    return Hunk(start, start, hunk.lines)


def hunks_of_git(changes: Changes, file: ChangedFile) -> list[Hunk] | None:
    return read_hunks(changes, file.git) if file.git else []
