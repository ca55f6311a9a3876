"""The working tree against HEAD: which files differ, by how much, and how."""

import os
import stat
from dataclasses import dataclass

from ..state import files
from ..state.files import Stamp
from . import git
from .checkouts import Checkout
from .git import Status
from .hunks import Hunk, parse_unified, whole_file

MAX_FILE_BYTES = 2 << 20
_MAX_COUNTED = 2000  # Untracked files whose lines are counted.
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--ignore-submodules=dirty")


@dataclass(frozen=True)
class Change:
    path: str  # From the checkout's root.
    letter: str  # M, A, D, R, T, U (in conflict) or ? (untracked)
    added: int | None = None  # None for what is binary or was not counted.
    removed: int | None = None
    old_path: str = ""
    binary: bool = False


@dataclass(frozen=True)
class Changes:
    checkout: Checkout
    status: Status
    base: str
    files: list[Change]
    stamps: list[Stamp | None]


def parse_changes(output: bytes) -> list[Change]:
    """Reads `git diff --raw --numstat -z`."""
    fields = iter(os.fsdecode(output).split("\0"))
    letters: dict[str, str] = {}
    changes: list[Change] = []
    for entry in fields:
        if entry.startswith(":"):
            letter, path = entry.rpartition(" ")[2][:1], next(fields, "")
            letters[next(fields, "") if letter in "RC" else path] = letter
        elif entry.count("\t") >= 2:
            added, removed, path = entry.split("\t", 2)
            old_path, path = ("", path) if path else (next(fields, ""), next(fields, ""))
            counts = (int(added), int(removed)) if added.isdecimal() and removed.isdecimal() else (None, None)
            changes.append(Change(path, letters.get(path, "M"), *counts, old_path, binary=added == "-"))
    return changes


def _content(path: str) -> bytes | None:
    """None for what is too large, or is no file. Of a link, as for git, where it points."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(path))
        return files.read(path) if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES else None
    except OSError:
        return None


def _untracked(root: str, path: str, counted: bool) -> Change:
    content = _content(f"{root}/{path}") if counted else None
    if content is None or b"\0" in content[:8000]:
        return Change(path.rstrip("/"), "?", binary=content is not None)
    return Change(path, "?", content.count(b"\n") + (content[-1:] not in b"\n"), 0)


def read_changes(checkout: Checkout, before: Changes | None = None) -> Changes:
    """Gives `before` back if nothing has changed since."""
    root = checkout.root
    status = git.read_status(root)
    stamps = [files.stamp(f"{root}/{path}") for path in status.changed]
    if before and (before.checkout, before.status, before.stamps) == (checkout, status, stamps):
        return before
    base = status.commit
    if base == "(initial)":
        base = git.ask(root, "hash-object", "-t", "tree", os.devnull).decode().strip()
    named = set(status.changed)
    diffed = parse_changes(git.ask(root, "diff", *_DIFF, "--raw", "--numstat", "-z", base)) if named else []
    changes = [
        Change(each.path, "U", each.added, each.removed) if each.path in status.conflicted else each
        for each in diffed
        if each.path in named or each.old_path  # Git also lists a file that was only touched.
    ]
    tracked = {each.path for each in changes}
    untracked = enumerate(sorted(status.untracked - tracked))
    changes += [_untracked(root, path, index < _MAX_COUNTED) for index, path in untracked]
    return Changes(checkout, status, base, changes, stamps)


def read_hunks(changes: Changes, change: Change) -> list[Hunk] | None:
    """None for a file that is too large to show."""
    root = changes.checkout.root
    if change.binary:
        return []
    if change.letter == "?":
        content = _content(f"{root}/{change.path}")
        return None if content is None else whole_file(content.decode("utf-8-sig", "replace"))
    if files.size(f"{root}/{change.path}") > MAX_FILE_BYTES:
        return None
    names = [f":(literal){path}" for path in (change.old_path, change.path) if path]
    shown = ("--unified=3", "--submodule=short", changes.base, "--", *names)
    return parse_unified(git.ask(root, "diff", *_DIFF, *shown).decode(errors="replace"))


def project_files(root: str) -> list[str]:
    """All that git does not ignore, from `root` down."""
    listed = git.ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [path.rstrip("/") for path in os.fsdecode(listed).split("\0") if path]
