"""Whether a branch has another's work, and merging it so that a failure changes nothing."""

import os
import tempfile
from contextlib import suppress

from . import unsaved, worktrees
from .checkout import find_checkout
from .command import GitError
from .run import answer, attempt, fields, git

_SQUASHES_TRIED = 30
_PATHS_GIVEN = 50


def commits_beyond(root: str, tip: str, *targets: str) -> list[str]:
    """The commits up to `tip` that none of the targets has, the newest first: a short hash and a subject."""
    return fields(root, "log", "-z", "--no-show-signature", "--format=%h %s", tip, "--not", *targets, "--")


def _rehearse(root: str, target: str, tip: str) -> tuple[str, list[str]]:
    """The tree and the conflicts of a merge. Git before 2.38 cannot tell, and both are empty then."""
    done = attempt(root, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", target, tip)
    tree, *paths = os.fsdecode(done.out).split("\0")
    return (tree, list(filter(None, paths))) if done.code < 2 else ("", [])


def conflicts(root: str, branch: str, tip: str) -> list[str]:
    return _rehearse(root, f"refs/heads/{branch}", tip)[1]


def _changed_since_fork(root: str, target: str, tip: str) -> list[str]:
    if not (fork := answer(root, "merge-base", target, tip)):
        return []
    return fields(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", fork, tip)


def was_squashed_into(root: str, target: str, tip: str) -> bool:
    """Whether `target` got every change of `tip` in other commits, as by a squash or a rebase."""
    if not (changed := _changed_since_fork(root, target, tip)):
        return False
    paths = [f":(literal){path}" for path in changed[:_PATHS_GIVEN]]
    # Later commits may have changed the same lines again, so the earlier ones are tried too.
    touching = git(root, "rev-list", "--reverse", f"{tip}..{target}", "--", *paths).split()
    return any(
        _rehearse(root, commit, tip) == (git(root, "rev-parse", f"{commit}^{{tree}}"), [])
        for commit in ([target, *touching[:_SQUASHES_TRIED]] if touching else [])
    )


def checkout_of(root: str, branch: str) -> str:
    """The folder in which the branch is checked out; empty if there is none."""
    folder = next((folder for folder, each in worktrees.listed(root).items() if each == branch), "")
    # For a submodule, git lists its repository in place of its checkout.
    return folder and (answer(folder, "rev-parse", "--show-toplevel") or folder)


def files_in_the_way(folder: str, tip: str) -> list[str]:
    """The uncommitted files that a merge there would commit or overwrite. Git overwrites ignored ones."""
    incoming = set(_changed_since_fork(folder, "HEAD", tip))
    staged = fields(folder, "diff-index", "--cached", "-z", "--name-only", "HEAD", "--")
    untracked = incoming - set(fields(folder, "ls-files", "-z"))
    present = (path for path in untracked if os.path.isfile(f"{folder}/{path}"))
    return sorted({*staged, *present, *incoming.intersection(unsaved.status_of(folder).changed)})


def _merge_in(folder: str, tip: str, message: str) -> None:
    checkout = find_checkout(folder)
    if not checkout or unsaved.operation_in(checkout):  # The abort below must never end the user's own merge.
        raise GitError(f"git has stopped halfway through something in {folder}")
    try:
        git(folder, "merge", "--no-squash", "--commit", "--no-edit", "-m", message, tip)
    except BaseException:
        attempt(folder, "merge", "--abort")
        raise


def merge(root: str, branch: str, tip: str, name: str) -> None:
    """Merges `tip`, which the message calls `name`, into the branch, wherever that is checked out."""
    message = f"Merge {name} into {branch}"
    if folder := checkout_of(root, branch):
        _merge_in(folder, tip, message)
        return
    with tempfile.TemporaryDirectory(prefix="cockpit-merge-") as scratch:
        try:
            worktrees.add(root, folder := f"{scratch}/merge", branch)
            _merge_in(folder, tip, message)
        finally:
            with suppress(GitError):
                worktrees.remove(root, folder, force=True)
