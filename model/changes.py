"""The files that git sees changed, and the hunks of any changed file."""

import os
from functools import partial

from ..sources import git_changes
from ..sources.git_changes import MAX_FILE_BYTES, Changes
from ..sources.hunks import Hunk, lines_of
from ..state import files
from .calls import input_of, result_of
from .edited import ChangedFile
from .edits import edit_hunks
from .records import Call


def as_the_session_spells(path: str, project: str, real_project: str) -> str:
    """Git follows links, and the session's own paths do not."""
    return project + path[len(real_project) :] if f"{path}/".startswith(f"{real_project}/") else path


def git_files(changes: Changes, project: str) -> dict[str, ChangedFile]:
    real = os.path.realpath(project)
    stamps = dict(zip(changes.status.changed, changes.stamps, strict=True))
    found: dict[str, ChangedFile] = {}
    for change in changes.files:
        path = as_the_session_spells(f"{changes.checkout.root}/{change.path}", project.rstrip("/"), real)
        changed_at = (stamps.get(change.path) or (0,))[0] / 1e9
        found[path] = ChangedFile(path, change.letter, change.added, change.removed, [], change, changed_at)
    return found


def hunks_of_edit(call: Call, path: str) -> list[Hunk]:
    hunks = edit_hunks(result_of(call)[1], partial(input_of, call))
    return [_placed(hunk, path) if hunk.new_start is None else hunk for hunk in hunks]


def _placed(hunk: Hunk, path: str) -> Hunk:
    """With the line at which its new text stands today, if it stands there once."""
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
    return git_changes.read_hunks(changes, file.git) if file.git else []
