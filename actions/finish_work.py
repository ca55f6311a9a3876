"""The work in a session's worktree, and what stands in the way of merging it or removing the worktree."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from ..config import paths
from ..system.git import branches, merging, unsaved, worktrees
from ..system.git.checkout import Checkout, find_checkout
from ..text.numbers import counted, listed

_NAMED = 3


@dataclass(frozen=True)
class Work:
    worktree: Checkout
    branch: str  # Empty on a detached HEAD.
    tip: str
    base: str  # The branch that it goes back to; empty if there is none.
    uncommitted: list[str]
    unmerged: list[str]  # A short hash and a subject for each commit.
    merged_into: str  # The branch that has all of the work, if one has.
    was_squashed: bool
    ignored: list[str]  # Those that may be somebody's work.


def work_in(worktree: Checkout) -> Work:
    root = worktree.root
    branch, tip = branches.current_branch(root), branches.commit_of(root, "HEAD")
    base = branches.base_of(worktree.main, branch, os.path.basename(root))
    # A pull request may have been merged and fetched, while the local branch is still behind.
    targets = list(filter(None, (f"refs/heads/{base}", branches.upstream_of(root, base)))) if base else []
    unmerged = merging.commits_beyond(root, tip, *targets[:1]) if tip else []
    holders = [each for each in targets if not unmerged or not merging.commits_beyond(root, tip, each)]
    squashes = [] if holders else [each for each in targets if merging.was_squashed_into(root, each, tip)]
    merged_into = next((each.split("/", 2)[-1] for each in (*holders, *squashes)), "")
    return Work(
        worktree,
        branch,
        tip,
        base,
        unsaved.uncommitted(root),
        [] if merged_into else unmerged,
        merged_into,
        bool(squashes),
        unsaved.ignored(worktree),
    )


def _in_shell(folder: str) -> str:
    quoted = shlex.quote(folder)
    return paths.with_tilde(folder) if quoted == folder else quoted


def _left_on_first_branch(work: Work) -> str:
    """How many commits the branch that `new` made has, if neither the worktree nor the base has them."""
    root, name = work.worktree.root, os.path.basename(work.worktree.root)
    if name == work.branch or not (work.base and branches.noted_base(root, name)):
        return ""
    tip, base = branches.tip_of(root, name), f"refs/heads/{work.base}"
    commits = merging.commits_beyond(root, tip, base, work.tip) if tip else []
    return (
        counted(len(commits), "commit") if commits and not merging.was_squashed_into(root, base, tip) else ""
    )


def removal_obstacles(work: Work) -> Iterator[str]:
    """What would be lost with the worktree, apart from its commits. Each says what to do."""
    root = work.worktree.root
    if operation := unsaved.operation_in(work.worktree):
        way_out = "git bisect reset" if operation == "bisect" else f"git {operation} --abort"
        yield f"A `git {operation}` is in progress in the worktree. Finish it, or run `{way_out}` there."
    if work.uncommitted:
        count = counted(len(work.uncommitted), "file")
        yield f"There are uncommitted changes in {count}. Commit, stash or discard them."
    if submodules := unsaved.unpushed_submodules(work.worktree):
        names = listed(submodules, _NAMED)
        yield f"The submodule {names} has commits or a stash that exist only here. Push them."
    for commit in branches.left_detached(root):
        yield f"The commit {commit[:7]} is on no branch. `git branch NAME {commit[:7]}` keeps it."
    if count := _left_on_first_branch(work):
        name = os.path.basename(root)
        yield f"Its first branch, {name}, still has {count} unmerged. Merge or rename that branch."
    if inner := [each for each in worktrees.listed(root) if each.startswith(f"{root}/")]:
        yield f"Another worktree is inside this one. Move or remove {_in_shell(inner[0])} first."


def merge_obstacles(work: Work, merges: bool) -> Iterator[str]:
    if not work.unmerged:
        return
    root, base = work.worktree.root, work.base
    if not base:
        yield "There is no branch to merge into. Check one out in the main checkout."
    elif conflicts := merging.conflicts(root, base, work.tip):
        yield (
            f"The work conflicts with {base} in {listed(conflicts, _NAMED)}. "
            f"Run `git merge {shlex.quote(base)}` in the worktree, and resolve that."
        )
    elif not merges:
        count = counted(len(work.unmerged), "commit")
        yield f"{base} lacks {count}. Add --merge, or merge the work yourself."
    elif (folder := merging.checkout_of(root, base)) and (checkout := find_checkout(folder)):
        if operation := unsaved.operation_in(checkout):
            yield f"A `git {operation}` is in progress in {_in_shell(folder)}. Finish it first."
        elif files := merging.files_in_the_way(folder, work.tip):
            yield (
                f"Uncommitted changes in {_in_shell(folder)} are in the way of the merge: "
                f"{listed(files, _NAMED)}. Commit, stash or move them."
            )
