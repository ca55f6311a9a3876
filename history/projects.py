"""Which project a folder belongs to."""

import os
from functools import lru_cache

from ..text.clean import summary


@lru_cache(256)
def project_of(folder: str) -> str:
    """Itself, unless it is a worktree: that belongs to its main checkout."""
    folder = folder.partition("/.claude/worktrees/")[0]
    try:
        with open(f"{folder}/.git", "rb") as file:
            named = os.fsdecode(file.readline(4096)).strip().removeprefix("gitdir: ")
        main, is_worktree, _ = os.path.normpath(os.path.join(folder, named)).partition("/.git/worktrees/")
        folder = main if is_worktree else folder
    except (OSError, ValueError):
        pass  # Nearly always a folder, or nothing.
    return summary(folder.rstrip("/") or folder, 1000)


def name_of(project: str) -> str:
    return os.path.basename(project) or project or "(none)"
