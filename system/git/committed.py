"""What commits hold: the files that differ between two, and a file's content as a checkout would have it."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress

from ...state import files
from ..contents import MAX_FILE_BYTES, Content
from . import command
from .checkout import find_checkout
from .command import NO_COMMIT

_PATHS_AT_ONCE, _BYTES_AT_ONCE = 300, 4 << 20
_CONVERTING = ("filter", "ident", "working-tree-encoding")
_NOT_SET = ("unspecified", "unset")


def tree_of(root: str, commit: str) -> str:
    """The commit, or the empty tree on a branch that has none."""
    if commit != NO_COMMIT:
        return commit
    return command.ask(root, "hash-object", "-t", "tree", os.devnull).decode().strip()


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def paths_between(root: str, one: str, other: str) -> set[str]:
    if one == other:
        return set()
    trees = (tree_of(root, one), tree_of(root, other))
    return set(_fields(command.ask(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", *trees)))


def was_checked_out(root: str, since: str) -> bool:
    """Whether anything but commits has moved HEAD away from this commit: a checkout, a pull, a reset."""
    checkout = find_checkout(root)
    path = f"{checkout and checkout.git_dir}/logs/HEAD"
    with suppress(OSError), open(path, "rb") as file:
        file.seek(max(0, files.size(path) - (16 << 10)))
        for line in file.read().decode(errors="replace").split("\n")[::-1]:
            (old, new, *_), subject = [*line.split(" ", 2), "", ""], line.partition("\t")[2]
            if subject and old != new and not subject.startswith("commit"):
                return True
            if old == since != new:
                break
    return False


def merge_base(root: str, *commits: str) -> str:
    """Empty if they share no history."""
    try:
        return command.ask(root, "merge-base", *commits).decode().strip()
    except command.GitError:
        return ""


def _listed(root: str, commit: str, paths: list[str]) -> Iterator[tuple[str, int, str, int]]:
    """The path, mode, id and size of each file."""
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        names = (f":(literal){path}" for path in paths[start : start + _PATHS_AT_ONCE])
        for entry in _fields(command.ask(root, "ls-tree", "-r", "-l", "-z", commit, "--", *names)):
            facts, _, path = entry.partition("\t")
            mode, kind, name, size = facts.split()
            if kind == "blob":
                yield path, int(mode, 8), name, int(size) if size.isdecimal() else MAX_FILE_BYTES + 1


def _blobs(root: str, sizes: dict[str, int]) -> Iterator[tuple[str, bytes]]:
    names = list(sizes)
    while names:
        batch, room = list[str](), _BYTES_AT_ONCE
        while names and room > 0:
            batch.append(names.pop())
            room -= sizes[batch[-1]] + 100
        output, at = command.ask(root, "cat-file", "--batch", stdin="\n".join(batch).encode()), 0
        for name in batch:
            start = output.index(b"\n", at) + 1
            if output[at:start].endswith(b" missing\n"):
                at = start
            else:
                at = start + sizes[name] + 1
                yield name, output[start : at - 1]


def _attributes(root: str, paths: Collection[str]) -> dict[tuple[str, str], str]:
    asked = ("-z", "--stdin", "text", "eol", *_CONVERTING)
    fields = _fields(command.ask(root, "check-attr", *asked, stdin=os.fsencode("\0".join(paths))))
    return {(path, name): value for path, name, value in zip(*[iter(fields)] * 3, strict=False)}


def _wants_crlf(text: str, eol: str, autocrlf: str, today: Content | None) -> bool:
    """Where git converts line ends, the commit does not say which the file had. The file today does."""
    if text == "unset" or (text == "unspecified" and eol in _NOT_SET and autocrlf == "false"):
        return False
    if today and b"\n" in today.data:
        return today.line_end == b"\r\n"
    return eol == "crlf" or (eol != "lf" and autocrlf == "true")


def read_committed(root: str, commit: str, today: dict[str, Content | None]) -> dict[str, Content | None]:
    """The files that `today` names. None for one that the commit lacks.

    One is left out if it is large, or if a filter converts it: running that could run any program.
    """
    listed = [each for each in _listed(root, commit, list(today)) if each[0] in today]
    found: dict[str, Content | None] = dict.fromkeys(today.keys() - {each[0] for each in listed})
    if not listed:
        return found
    attributes = _attributes(root, [each[0] for each in listed])
    setting = "false"
    with suppress(command.GitError):  # It is not set.
        setting = command.ask(root, "config", "core.autocrlf").decode().strip().lower()
    autocrlf = (
        "false" if setting in ("no", "off", "0") else "true" if setting in ("yes", "on", "1") else setting
    )
    blobs = dict(_blobs(root, {name: size for _, _, name, size in listed if size <= MAX_FILE_BYTES}))
    for path, mode, name, _ in listed:
        if name in blobs and all(attributes[path, each] in _NOT_SET for each in _CONVERTING):
            content = Content(blobs[name], stat.S_IFLNK if stat.S_ISLNK(mode) else mode)
            is_lf = content.is_text and b"\r" not in content.data
            if is_lf and _wants_crlf(
                attributes[path, "text"], attributes[path, "eol"], autocrlf, today[path]
            ):
                content = Content(content.data.replace(b"\n", b"\r\n"), mode)
            found[path] = content
    return found
