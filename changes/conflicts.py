"""Finds the files in which two worktrees of one repository would conflict, were their work merged.

Git's own trial merge writes objects and sees no uncommitted work, so the lines are compared here.
"""

from contextlib import suppress
from itertools import combinations, pairwise
from typing import NamedTuple

from ..state import files
from ..system.contents import Content, read_content
from ..system.git.checkout import Checkout
from ..system.git.command import NO_COMMIT, GitError
from ..system.git.committed import merge_base, paths_between, read_committed
from ..system.line_diff import Block, differing
from .patch import is_same

_MAX_FILES = 200  # That both have changed, for each pair.
Pair = tuple[str, str]  # Two roots.


class Worktree(NamedTuple):
    checkout: Checkout
    commit: str
    uncommitted: frozenset[str]


class _Fork(NamedTuple):
    base: str
    committed: tuple[set[str], set[str]]
    verdicts: dict[str, tuple[object, bool]]  # By file, with the two files' stamps.


def would_conflict(base: Content | None, one: Content | None, other: Content | None) -> bool:
    """As for git, changes to neighbouring lines conflict."""
    if is_same(one, other) or is_same(base, one) or is_same(base, other):
        return False
    if not (base and one and other and base.is_text and one.is_text and other.is_text):
        return True

    def changes(side: Content) -> dict[tuple[int, int], list[bytes]]:
        lines = side.lines()
        blocks: list[Block] = differing(base.lines(), lines)
        return {each[:2]: lines[each.new_start : each.new_end] for each in blocks}

    ours, theirs = changes(one), changes(other)
    spans = sorted(
        [span for span in ours if ours[span] != theirs.get(span)]
        + [span for span in theirs if theirs[span] != ours.get(span)]
    )
    # The blocks of one side never touch each other.
    return any(first[1] >= second[0] for first, second in pairwise(spans))


class Conflicts:
    def __init__(self) -> None:
        self._forks: dict[object, _Fork] = {}

    def find(self, worktrees: list[Worktree]) -> dict[Pair, list[str]]:
        before, self._forks, found = self._forks, {}, dict[Pair, list[str]]()
        for one, other in combinations(worktrees, 2):
            if one.checkout.main == other.checkout.main and NO_COMMIT not in (one.commit, other.commit):
                with suppress(GitError):
                    key = (one[:2], other[:2])
                    fork = self._forks[key] = before.get(key) or _fork_of(one, other)
                    if fork.base and (names := _conflicting(one, other, fork)):
                        found[one.checkout.root, other.checkout.root] = names
        return found


def _fork_of(one: Worktree, other: Worktree) -> _Fork:
    root = one.checkout.root
    base = one.commit if one.commit == other.commit else merge_base(root, one.commit, other.commit)
    ours, theirs = (paths_between(root, base or each.commit, each.commit) for each in (one, other))
    return _Fork(base, (ours, theirs), {})


def _conflicting(one: Worktree, other: Worktree, fork: _Fork) -> list[str]:
    roots = (one.checkout.root, other.checkout.root)
    names = sorted((fork.committed[0] | one.uncommitted) & (fork.committed[1] | other.uncommitted))
    stamps = {name: [files.stamp(f"{root}/{name}") for root in roots] for name in names[:_MAX_FILES]}
    sides: dict[str, list[Content | None]] = {}
    for name, stamp in stamps.items():
        if fork.verdicts.get(name, (None,))[0] != stamp:
            fork.verdicts[name] = (stamp, False)
            with suppress(OSError):
                sides[name] = [read_content(f"{root}/{name}") for root in roots]
    bases = read_committed(roots[0], fork.base, {name: each[0] for name, each in sides.items()})
    for name, base in bases.items():
        fork.verdicts[name] = (stamps[name], would_conflict(base, *sides[name]))
    return [name for name in stamps if fork.verdicts[name][1]]
