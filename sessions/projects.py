"""Which project a folder belongs to."""

import os
from contextlib import suppress
from functools import lru_cache

from ..clients.catalog import CLIENTS
from ..system.git.checkout import Checkout, checkout_at, find_checkout, first_line
from ..text.clean import summary
from ..text.folders import is_in


@lru_cache(256)
def project_of(folder: str, dot_git: str = "") -> str:
    """The folder itself, unless it is in a worktree, which belongs to its main checkout or bare repository.

    `dot_git` is what its `.git` file once said, for a worktree that may be gone.
    """
    folder, is_the_clients, _ = folder.partition(f"/{CLIENTS[0].worktrees_folder}/")
    dot_git = "" if is_the_clients else dot_git
    with suppress(OSError, ValueError):  # `.git` is nearly always a folder, or missing.
        dot_git = dot_git or first_line(f"{folder}/.git")
    if dot_git:
        folder = checkout_at(folder, dot_git).main
    elif folder.startswith("/") and (checkout := find_checkout(folder)) and checkout.worktree:
        folder = checkout.main + os.path.realpath(folder).removeprefix(checkout.root)
    return summary(folder.rstrip("/") or folder, 1000)


@lru_cache(1024)
def is_within(folder: str, project: str) -> bool:
    """Whether the folder is the project's, one of its worktrees, or inside either."""
    spellings = (folder, os.path.realpath(folder), project_of(os.path.realpath(folder))) if folder else ()
    return any(is_in(each, project) for each in spellings)


def place_of(cwd: str, project: str) -> tuple[Checkout | None, str]:
    """A session's checkout and folder: its project, or the worktree of it that the session has moved to."""
    present, usual = (find_checkout(folder) if folder else None for folder in (cwd, project))
    if present and usual and present != usual and present.repository == usual.repository:
        return present, present.root
    return usual, project
