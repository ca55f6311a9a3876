"""Lists, adds, locks and removes a repository's worktrees."""

import os
import shutil
from contextlib import suppress

from ...state import files
from .checkout import Checkout, find_checkout, first_line
from .command import GitError
from .run import attempt, fields, git

OUR_LOCK = "made by `cockpit new`; `cockpit done` removes it"


def common_dir(root: str) -> str:
    return os.path.normpath(os.path.join(root, git(root, "rev-parse", "--git-common-dir")))


def listed(root: str) -> dict[str, str]:
    """Each checkout's folder with its branch, which is empty on a detached HEAD."""
    found: dict[str, str] = {}
    for record in f"\n\n{git(root, 'worktree', 'list', '--porcelain')}".split("\n\nworktree ")[1:]:
        folder, has_head, rest = record.partition("\nHEAD ")
        if has_head:  # A bare repository has none.
            found[os.path.realpath(folder)] = rest.partition("\nbranch refs/heads/")[2].partition("\n")[0]
    return found


def add(root: str, folder: str, branch: str) -> None:
    git(root, "worktree", "add", folder, branch)


def hide(main: str, folder: str) -> None:
    """Keeps a folder of worktrees out of the main checkout's `git status` and `git add -A`."""
    inside = os.path.relpath(folder, main)
    if attempt(main, "check-ignore", "-q", f"{inside}/any").code == 1:
        with suppress(OSError):
            files.append(f"{common_dir(main)}/info/exclude", os.fsencode(f"\n/{inside}/\n"))


def copy_ignored(main: str, folder: str, patterns_file: str) -> None:
    """Copies the main checkout's ignored files that match the patterns in a file of its own."""
    if not os.path.isfile(patterns := os.path.join(main, patterns_file)):
        return
    wanted = fields(main, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
    ignored = attempt(main, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(wanted))).out
    for path in filter(None, os.fsdecode(ignored).split("\0")):
        source, target = f"{main}/{path}", f"{folder}/{path}"
        # A link in the new checkout could lead out of it.
        if os.path.isfile(source) and not os.path.lexists(target) and os.path.realpath(target) == target:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy2(source, target)


def lock(root: str, folder: str, reason: str) -> None:
    git(root, "worktree", "lock", "--reason", reason, folder)


def lock_of(worktree: Checkout) -> tuple[str, float] | None:
    """The lock's reason, and when it was taken."""
    try:
        return first_line(path := f"{worktree.git_dir}/locked"), files.modified_at(path)
    except FileNotFoundError:
        return None


def release_if_gone(folder: str) -> None:
    """Takes our lock off a worktree that was deleted by hand, so that git may prune it."""
    if not os.path.exists(folder) and (around := find_checkout(os.path.dirname(folder))):
        git_dir = f"{common_dir(around.root)}/worktrees/{os.path.basename(folder)}"
        if (held := lock_of(Checkout(folder, git_dir, around.main))) and held[0] == OUR_LOCK:
            attempt(around.root, "worktree", "unlock", folder)


def remove(root: str, folder: str, force: bool = False) -> None:
    """Passes over a lock. Without `force`, git refuses a worktree with changes or with submodules."""
    held = (checkout := find_checkout(folder)) and lock_of(checkout)
    attempt(root, "worktree", "unlock", folder)
    try:
        git(root, "worktree", "remove", *["--force"] * force, folder)
    except GitError:
        if held:
            attempt(root, "worktree", "lock", "--reason", held[0], folder)
        raise
