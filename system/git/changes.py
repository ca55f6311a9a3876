"""The working tree against HEAD, or against where its branch began: which files differ, and how."""

import os
from typing import NamedTuple

from ...state import files
from ...state.files import Stamp
from ..contents import MAX_FILE_BYTES, Content, read_content
from . import command
from .branches import Start, start_of
from .checkout import Checkout
from .command import Status
from .committed import paths_between, tree_of
from .hunks import Hunk, parse_unified, whole_file

_MAX_COUNTED = 2000  # Untracked files whose lines are counted.
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--ignore-submodules=dirty")


class Change(NamedTuple):
    path: str  # From the checkout's root.
    letter: str  # M, A, D, R, T, U (in conflict) or ? (untracked)
    added: int | None = None  # None if the file is binary or was not counted.
    removed: int | None = None
    old_path: str = ""
    binary: bool = False


class Changes(NamedTuple):
    checkout: Checkout
    status: Status
    base: str
    files: list[Change]
    stamps: list[Stamp | None]
    start: Start | None = None  # None against HEAD.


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


def _content(path: str) -> Content | None:
    """None if it is too large or not a file."""
    try:
        return read_content(path)
    except OSError:
        return None


def _untracked(root: str, path: str, counted: bool) -> Change:
    content = _content(f"{root}/{path}") if counted else None
    if content is None or content.is_binary:
        return Change(path.rstrip("/"), "?", binary=content is not None)
    return Change(path, "?", len(content.lines()), 0)


def _diff(root: str, base: str) -> list[Change]:
    return parse_changes(command.ask(root, "diff", *_DIFF, "--raw", "--numstat", "-z", base))


def read_changes(checkout: Checkout, before: Changes | None = None, chosen: str | None = None) -> Changes:
    """Gives `before` back if nothing has changed since. `chosen` is a branch's base; empty is the usual."""
    from concurrent.futures import ThreadPoolExecutor  # The keeper loads this module, and never calls this.

    root = checkout.root
    with ThreadPoolExecutor(1) as pool:  # The status and the diff each look at every file of the checkout.
        asked = pool.submit(command.read_status, root)
        start = None if chosen is None else start_of(root, chosen)
        early = _diff(root, tree_of(root, start.commit)) if start and not before else None
    status = asked.result()
    stamps = [files.stamp(f"{root}/{path}") for path in status.changed]
    if before and (before.checkout, before.status, before.stamps, before.start) == (
        checkout,
        status,
        stamps,
        start,
    ):
        return before
    since = start.commit if start else status.commit
    base, named = tree_of(root, since), {*status.changed, *paths_between(root, since, status.commit)}
    diffed = early if early is not None else _diff(root, base) if named else []
    changes = [
        Change(each.path, "U", each.added, each.removed) if each.path in status.conflicted else each
        for each in diffed
        if each.path in named or each.old_path  # Git also lists a file that was only touched.
    ]
    tracked = {each.path for each in changes}
    untracked = enumerate(sorted(status.untracked - tracked))
    changes += [_untracked(root, path, index < _MAX_COUNTED) for index, path in untracked]
    return Changes(checkout, status, base, changes, stamps, start)


def read_hunks(changes: Changes, change: Change) -> list[Hunk] | None:
    """None for a file that is too large to show."""
    root = changes.checkout.root
    if change.binary:
        return []
    if change.letter == "?":
        content = _content(f"{root}/{change.path}")
        return None if content is None else whole_file(content.data.decode("utf-8-sig", "replace"))
    if files.size(f"{root}/{change.path}") > MAX_FILE_BYTES:
        return None
    names = [f":(literal){path}" for path in (change.old_path, change.path) if path]
    shown = ("--unified=3", "--submodule=short", changes.base, "--", *names)
    return parse_unified(command.ask(root, "diff", *_DIFF, *shown).decode(errors="replace"))


def project_files(root: str) -> list[str]:
    """The files under `root` that git does not ignore."""
    listed = command.ask(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [path.rstrip("/") for path in os.fsdecode(listed).split("\0") if path]
