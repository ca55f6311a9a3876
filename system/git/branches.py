"""Branches, and the branch that each one's work goes back to."""

import re
from typing import NamedTuple

from .command import NO_COMMIT, GitError
from .committed import merge_base
from .run import answer, attempt, git

_TRUNKS = ("main", "master")
_BASE = "branch.{}.cockpitBase"  # Git renames and removes it with the branch.


class Start(NamedTuple):
    """Where a branch's own work begins."""

    base: str  # The branch or the revision that it is compared with.
    commit: str  # Their merge base.


def commit_of(root: str, revision: str) -> str:
    """Empty if `revision` names no commit."""
    if revision.startswith(("-", "^")):
        return ""
    # In two steps, since a suffix would become a part of the pattern in `:/text`.
    named = answer(root, "rev-parse", "--verify", "-q", revision)
    return named and answer(root, "rev-parse", "--verify", "-q", f"{named}^{{commit}}")


def tip_of(root: str, branch: str) -> str:
    return commit_of(root, f"refs/heads/{branch}")


def current_branch(root: str) -> str:
    """Empty on a detached HEAD."""
    return answer(root, "symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")


def is_valid_name(root: str, name: str) -> bool:
    return name != "HEAD" and not attempt(root, "check-ref-format", f"refs/heads/{name}").code


def local_branch(root: str, revision: str) -> str:
    """The branch that `revision` names: `main` for `origin/main` too. Empty for a tag or a commit."""
    full = answer(root, "rev-parse", "--symbolic-full-name", revision)
    if full.startswith("refs/remotes/"):
        full = f"refs/heads/{full.split('/', 3)[-1]}"
    branch = full.removeprefix("refs/heads/")
    return branch if branch != full and tip_of(root, branch) else ""


def trunks(root: str) -> list[str]:
    """The repository's main branches, the likeliest first."""
    named = (local_branch(root, "refs/remotes/origin/HEAD"), *_TRUNKS)
    return [branch for branch in dict.fromkeys(named) if branch and tip_of(root, branch)]


def create(root: str, branch: str, commit: str) -> None:
    git(root, "branch", "--no-track", branch, commit)


def set_base(root: str, branch: str, base: str) -> None:
    git(root, "config", _BASE.format(branch), base)


def noted_base(root: str, branch: str) -> str:
    return branch and answer(root, "config", _BASE.format(branch))


def left_detached(root: str) -> list[str]:
    """The commits that were made on a detached HEAD here, and that only this checkout's reflog still has."""
    moves = answer(root, "log", "-g", "--format=%gs", "HEAD")
    left = dict.fromkeys(re.findall(r"(?m)^checkout: moving from ([0-9a-f]{40,}) ", moves))
    others = ("--not", "HEAD", "--branches", "--tags", "--remotes")
    return [each for each in left if answer(root, "rev-list", "-1", each, *others)]


def base_of(main: str, branch: str, first_branch: str) -> str:
    """Where the branch began, or the worktree's first. Otherwise the main checkout's branch, or a trunk."""
    named = (noted_base(main, branch), noted_base(main, first_branch), current_branch(main), *trunks(main))
    return next((each for each in named if each and each != branch and tip_of(main, each)), "")


def upstream_of(root: str, branch: str) -> str:
    """The full name; empty if it has none."""
    upstream = answer(root, "for-each-ref", "--format=%(upstream)", f"refs/heads/{branch}")
    return upstream if commit_of(root, upstream) else ""


def _usual_bases(root: str) -> list[str]:
    """A branch and its upstream, since either may be behind. On that branch itself, the upstream alone."""
    own = current_branch(root)
    noted = noted_base(root, own)
    base = noted if noted and tip_of(root, noted) else next(iter(trunks(root)), "")
    if not base:
        remote = (f"refs/remotes/origin/{name}" for name in ("HEAD", *_TRUNKS))
        return [each for each in remote if commit_of(root, each)][:1]
    upstream = upstream_of(root, base)
    return [upstream] if upstream and base == own else [f"refs/heads/{base}", *filter(None, [upstream])]


def start_of(root: str, chosen: str = "") -> Start:
    """Against the `chosen` revision, or else the branch that this one began from, or the main branch."""
    if chosen and not commit_of(root, chosen):
        raise GitError(f"there is no branch or commit {chosen!r}")
    if not commit_of(root, "HEAD"):
        return Start("the start", NO_COMMIT)
    bases = [commit_of(root, chosen)] if chosen else _usual_bases(root)
    if not bases:
        raise GitError("this repository has no branch called main or master, so choose a base")
    name = chosen or re.sub(r"^refs/(heads|remotes)/", "", bases[0])
    if not (commit := merge_base(root, "HEAD", *bases)):
        raise GitError(f"this branch and {name} share no commit, so choose another base")
    return Start(name, commit)


def delete(root: str, branch: str, tip: str) -> None:
    """Raises if the branch has moved on from `tip`."""
    git(root, "update-ref", "-d", f"refs/heads/{branch}", tip)
    attempt(root, "config", "--remove-section", f"branch.{branch}")
