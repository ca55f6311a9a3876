"""What a session is called: its project, its branch and its name, with no word said twice."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..sessions.projects import project_of
from ..system.git.checkout import find_checkout
from ..text.clean import summary
from ..text.folders import labels_of

_WORKTREE_BRANCH = "worktree-"  # The client names the branch of its own worktrees so.


class ShownNames(NamedTuple):
    project: str
    branch: str
    name: str


def project_labels(folders: Iterable[str]) -> dict[str, str]:
    """Each folder's label. A worktree has that of its repository."""
    projects = {folder: project_of(folder).removesuffix(".git") for folder in folders if folder}
    labels = labels_of(projects.values())
    return {folder: labels[project] for folder, project in projects.items()}


def worktree_of(folder: str) -> str:
    """The name of the worktree that holds the folder; empty if none does."""
    checkout = find_checkout(folder) if folder.startswith("/") else None
    return summary(checkout.worktree, 60) if checkout else ""


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name


def is_same(one: str, other: str) -> bool:
    """`Add coupons` is the same as `add-coupons`."""
    return _letters(one) == _letters(other)


def is_default_name(name: str, folder: str) -> bool:
    """Whether the client made the name of the session's folder, as it does `shop-3f`."""
    found = re.fullmatch(r"(.+)-[0-9a-f]{2}", name)
    return bool(found) and is_same(found[1], os.path.basename(folder.rstrip("/")))


def without_repeats(project: str, branch: str, name: str) -> ShownNames:
    """Of a branch and a name that are the same, the name stays, since commands take it."""
    topic = branch.removeprefix(_WORKTREE_BRANCH)
    is_repeat = is_same(topic, project) or is_same(topic, name) or is_same(branch, name)
    return ShownNames(project, "" if is_repeat else topic, "" if is_same(name, project) else name)
