"""Finds the git checkout that holds a folder, and its repository, without starting git."""

import os
from typing import NamedTuple


class Checkout(NamedTuple):
    root: str
    git_dir: str
    main: str  # The main checkout. For a bare repository, which has none, the repository's own folder.

    @property
    def repository(self) -> str:
        return os.path.basename(self.main).removesuffix(".git")

    @property
    def worktree(self) -> str:
        """Empty for the main checkout."""
        return "" if self.root == self.main else os.path.basename(self.root)


def first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()


def checkout_at(root: str, dot_git: str) -> Checkout:
    """`dot_git` is the text of the `.git` file, or empty if that is a folder. The root may be gone."""
    git_dir = os.path.normpath(os.path.join(root, dot_git.removeprefix("gitdir: ") or ".git"))
    common, folder = os.path.split(os.path.dirname(git_dir))
    if folder != "worktrees" or not dot_git:
        return Checkout(root, git_dir, root)
    parent, name = os.path.split(common)
    return Checkout(root, git_dir, parent if name in (".git", ".bare") else common)


def find_checkout(folder: str) -> Checkout | None:
    try:
        root, below = os.path.realpath(folder, strict=True), ""
        while root != below:
            found = checkout_at(root, first_line(f"{root}/.git") if os.path.isfile(f"{root}/.git") else "")
            if os.path.isfile(f"{found.git_dir}/HEAD"):
                return found
            root, below = os.path.dirname(root), root
    except (OSError, ValueError):
        pass  # The folder is gone, or we may not read it.
    return None
