"""Commits by their hash or their time, also those that no branch has any more."""

from typing import NamedTuple

from .command import ask

_FORMAT = ("--no-show-signature", "-z", "--format=%H%x01%P%x01%ct%x01%s")


class Logged(NamedTuple):
    hash: str
    parents: str
    at: int
    subject: str


def _logged(root: str, *arguments: str, stdin: bytes = b"") -> list[Logged]:
    entries = ask(root, "log", *_FORMAT, *arguments, stdin=stdin).decode(errors="replace").split("\0")
    fields = (entry.split("\x01", 3) for entry in entries if entry)
    return [Logged(name, parents, int(at), subject) for name, parents, at, subject in fields]


def commits_named(root: str, hashes: list[str]) -> dict[str, Logged]:
    """By each of the hashes, whole or not, that the repository has."""
    asked = "".join(f"{each}^{{commit}}\n" for each in hashes).encode()
    lines = ask(root, "cat-file", "--batch-check=%(objectname)", stdin=asked).decode().splitlines()
    whole = {
        short: line
        for short, line in zip(hashes, lines, strict=True)
        if line.startswith(short) and line.isalnum()
    }
    if not whole:
        return {}
    found = _logged(root, "--no-walk", "--stdin", stdin="\n".join([*whole.values(), ""]).encode())
    by_hash = {each.hash: each for each in found}
    return {short: by_hash[line] for short, line in whole.items()}


def commits_between(root: str, start: float, end: float) -> list[Logged]:
    """The oldest first. A stash is none."""
    found = _logged(
        root, "--all", "--reflog", "--reverse", f"--max-age={int(start)}", f"--min-age={int(end)}"
    )
    return [each for each in found if not _is_of_a_stash(each)]


def _is_of_a_stash(commit: Logged) -> bool:
    has_message = commit.subject.startswith("On ") and " " in commit.parents
    return has_message or commit.subject.startswith(("WIP on ", "index on ", "untracked files on "))
