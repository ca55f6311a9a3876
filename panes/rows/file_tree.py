"""Paths as a tree of folders, each with the sums of what is under it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct

from ...config import paths
from ...sessions.detail.changed_files import ChangedFile
from ...text.cells import clip_start
from ...text.folders import is_in
from ..ui.line import Span, shown, spread, width_of
from ..ui.page import Row
from ..ui.widgets import line_counts

_LETTERS = {"A": "green", "?": "green", "D": "red", "U": "red", "R": "cyan"}


def letter(status: str) -> Span:
    return Span(status or " ", f"bold {_LETTERS.get(status, 'amber')}")


def title_row(status: str, name: str, added: int | None, removed: int | None, width: int) -> Row:
    """The heading of a file's diff."""
    counts = line_counts(added, removed)
    name = clip_start(shown(name), width - width_of(counts) - 3)
    return Row(spread([letter(status), Span(f" {name}", "bold")], counts, width))


class Folder(Struct, eq=False):
    path: str
    folders: "dict[str, Folder]" = {}
    files: list[str] = []  # Full paths.
    added: int = 0
    removed: int = 0
    marked: bool = False  # A file under the folder was touched or changed.


class FileTree:
    """Only folders are objects, because a session can touch thousands of files."""

    def __init__(
        self, root: str, marked: Iterable[str], changed: Mapping[str, ChangedFile], others: Iterable[str] = ()
    ) -> None:
        self._root, self.top = root.rstrip("/"), Folder("")
        for group, is_marked in ((marked, True), (others, False)):
            by_folder: dict[str, list[str]] = defaultdict(list)
            for path in group:
                by_folder[path.rpartition("/")[0]].append(path)
            for folder, files in by_folder.items():
                changes = [changed[path] for path in files if path in changed]
                added = sum(each.added or 0 for each in changes)
                removed = sum(each.removed or 0 for each in changes)
                line = self._down_to(folder)
                line[-1].files += files
                for each in line:
                    each.added, each.removed = each.added + added, each.removed + removed
                    each.marked |= is_marked

    def _down_to(self, folder: str) -> list[Folder]:
        """The folders from the top down to `folder`. A folder outside the root is named by its full path."""
        if is_in(folder, self._root):
            names = folder[len(self._root) :].split("/")[1:]
        else:
            names = [paths.with_tilde(folder) or "/"]
        line = [self.top]
        for name in names:
            line.append(line[-1].folders.setdefault(name, Folder(f"{line[-1].path}/{name}")))
        return line

    def walk(self, is_open: Callable[[Folder], bool]) -> Iterator[tuple[int, str, Folder | None]]:
        """Yields folders first, with their depth and name; then files, with their depth and path.

        A folder that holds only another folder shares a line with that folder.
        """
        pending: list[tuple[int, str, Folder, bool]] = [(-1, "", self.top, False)]
        while pending:
            depth, name, folder, is_entered = pending.pop()
            if is_entered:
                yield from [(depth + 1, path, None) for path in sorted(folder.files, key=str.casefold)]
                continue
            while name and len(folder.folders) == 1 and not folder.files:
                ((inner, folder),) = folder.folders.items()
                name = f"{name}/{inner}"
            if name:
                yield depth, name, folder
            if not name or is_open(folder):
                names = sorted(
                    folder.folders, key=lambda each: (each[:1] in "/~", each.casefold()), reverse=True
                )
                pending.append((depth, name, folder, True))
                pending += [(depth + 1, each, folder.folders[each], False) for each in names]
