"""Reads what a logged file held before and after a change, from our copies and from git."""

import stat
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from ..system.contents import Content, read_content
from ..system.git.command import GitError
from ..system.git.committed import read_committed
from ..text.folders import relative
from .copies import Copies
from .log import Change, Version

Sides = tuple[Content | None, Content | None]
_EXECUTE, _READ = 0o111, 0o444


def _today(change: Change, copies: Copies) -> Content | None:
    """The file after the change, or else as it is now."""
    if change.after and change.after.copy and (data := copies.get(change.after.copy)) is not None:
        return Content(data, change.after.mode)
    with suppress(OSError):
        return read_content(change.path)
    return None


def _with_mode(content: Content, seen: int, other: Version | None) -> Content:
    """Git keeps only whether a file is executable. The rest is as the keeper saw it."""
    if content.is_link or not stat.S_ISREG(mode := seen or (other.mode if other else 0)):
        return content
    if seen or bool(mode & stat.S_IXUSR) == bool(content.mode & stat.S_IXUSR):
        return Content(content.data, mode)
    return Content(content.data, mode & ~_EXECUTE if mode & stat.S_IXUSR else mode | (mode & _READ) >> 2)


def read_sides(roots: Mapping[Change, str]) -> dict[Change, Sides]:
    """`roots` gives each change's project. A change is left out unless both of its sides are known."""
    copies, wanted = Copies(), defaultdict[tuple[str, str], dict[str, Content | None]](dict)
    for change, root in roots.items():
        for version in (change.before, change.after):
            if version and version.commit:
                wanted[root, version.commit][relative(change.path, root)] = _today(change, copies)
    committed: dict[tuple[str, str], Content | None] = {}
    for (root, commit), today in wanted.items():
        with suppress(GitError):
            read = read_committed(root, commit, today)
            committed |= {(commit, f"{root}/{name}"): content for name, content in read.items()}

    def side(path: str, version: Version | None, other: Version | None) -> Content | None:
        """Raises KeyError if it is not known."""
        if version is None:
            return None
        if version.copy and (data := copies.get(version.copy)) is not None:
            return Content(data, version.mode)
        if content := committed[version.commit, path]:
            return _with_mode(content, version.mode, other)
        if version.mode:  # The file was there, and ignored.
            raise KeyError(path)
        return None

    found: dict[Change, Sides] = {}
    for each in roots:
        with suppress(KeyError):
            found[each] = side(each.path, each.before, each.after), side(each.path, each.after, each.before)
    return found
