"""Which project a folder belongs to."""

import os
from contextlib import suppress
from functools import lru_cache

from ..sources.checkouts import checkout_at, find_checkout, first_line
from ..text.clean import summary


@lru_cache(256)
def project_of(folder: str, dot_git: str = "") -> str:
    """Itself, unless it is in a worktree: that belongs to its main checkout, or to its bare repository.

    `dot_git` is what its `.git` file once said, for a worktree that may be gone.
    """
    folder, is_the_clients, _ = folder.partition("/.claude/worktrees/")
    dot_git = "" if is_the_clients else dot_git
    with suppress(OSError, ValueError):  # It is nearly always a folder, or nothing.
        dot_git = dot_git or first_line(f"{folder}/.git")
    if dot_git:
        folder = checkout_at(folder, dot_git).main
    elif folder.startswith("/") and (checkout := find_checkout(folder)) and checkout.worktree:
        folder = checkout.main + os.path.realpath(folder).removeprefix(checkout.root)
    return summary(folder.rstrip("/") or folder, 1000)
