"""Changed files, by the edit tools or by git, in one shape."""

from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from ..sources.git_changes import Change
from .edits import absolute
from .records import Call

_START = attrgetter("at")


@dataclass(slots=True)
class ChangedFile:
    path: str  # Absolute.
    letter: str
    added: int | None = 0
    removed: int | None = 0
    edits: list[Call] = field(default_factory=list[Call])
    git: Change | None = None
    changed_at: float = 0.0


def edited_files(edits: Iterable[Call], into: dict[str, ChangedFile] | None = None) -> dict[str, ChangedFile]:
    """A file's counts are the sums of its edits, as the client counts them."""
    found = {} if into is None else into
    for call in edits:
        path = absolute(call.subject, call.cwd)
        file = found.get(path) or found.setdefault(path, ChangedFile(path, "M"))
        file.added, file.removed = (file.added or 0) + call.added, (file.removed or 0) + call.removed
        insort(file.edits, call, key=_START)
        file.letter, file.changed_at = "A" if file.edits[0].change == "create" else "M", file.edits[-1].at
    return found
