"""Paths as a tree of folders, each with the sums of what is under it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from ..config import paths
from ..model.changes import ChangedFile
from .line import Span

_LETTERS = {"A": "green", "?": "green", "D": "red", "U": "red", "R": "cyan"}


def letter(status: str) -> Span:
    return Span(status or " ", f"bold {_LETTERS.get(status, 'amber')}")


@dataclass(slots=True)
class Node:
    name: str
    path: str
    children: "dict[str, Node] | None" = None  # None for a file.
    file: ChangedFile | None = None
    added: int = 0
    removed: int = 0
    marked: bool = False  # It, or something under it, was touched or changed.


@dataclass
class FileTree:
    root: str
    top: Node = field(default_factory=lambda: Node("", "", {}))

    def add(self, path: str, file: ChangedFile | None = None, marked: bool = True) -> None:
        """What is outside the root stands under its own folder."""
        inside = path.startswith(f"{self.root.rstrip('/')}/")
        folder, _, name = path.rpartition("/")
        outside = (
            f"~{folder.removeprefix(paths.home())}"
            if f"{folder}/".startswith(f"{paths.home()}/")
            else folder or "/"
        )
        names = path[len(self.root.rstrip("/")) + 1 :].split("/") if inside else [outside, name]
        node = self.top
        for depth, name in enumerate(["", *names]):
            if depth:
                node.children = node.children or dict[str, Node]()
                child = node.children.get(name)
                node = child or node.children.setdefault(name, Node(name, f"{node.path}/{name}"))
            node.marked |= marked
            if file:
                node.added, node.removed = node.added + (file.added or 0), node.removed + (file.removed or 0)
        node.path, node.file = path, file

    def walk(self, is_open: Callable[[Node], bool]) -> Iterator[tuple[int, str, Node]]:
        """Depth, name and node, folders first. A folder that holds only a folder shares its line."""
        pending = [(0, node) for node in _ordered(self.top.children or {})]
        while pending:
            depth, node = pending.pop()
            name = node.name
            while (
                node.children
                and len(node.children) == 1
                and (only := next(iter(node.children.values()))).children
            ):
                name, node = f"{name}/{only.name}", only
            yield depth, name, node
            if node.children and is_open(node):
                pending += [(depth + 1, child) for child in _ordered(node.children)]


def _ordered(children: Mapping[str, Node]) -> list[Node]:
    """The last first."""
    return sorted(
        children.values(),
        key=lambda node: (node.name[:1] in "/~", not node.children, node.name.casefold()),
        reverse=True,
    )
