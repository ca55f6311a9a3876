"""What exists only in one worktree, and would be lost with it."""

import filecmp
import os
from collections.abc import Iterator

from .checkout import Checkout
from .command import Status, parse_status
from .run import fields, git

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisect",
}
# Ignored folders that a tool makes again. Others say so themselves, by one of `_MARKS`.
_REBUILT = {"node_modules", "__pycache__", ".tox", ".nox", ".gradle", ".next", ".turbo", ".DS_Store"}
_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg")


def operation_in(checkout: Checkout) -> str:
    """The git command that has stopped halfway there; empty if none has."""
    return next((name for at, name in _OPERATIONS.items() if os.path.exists(f"{checkout.git_dir}/{at}")), "")


def status_of(root: str) -> Status:
    """The flags overrule the settings that would hide a change."""
    flags = ("--porcelain=v2", "-z", "--untracked-files=all", "--ignore-submodules=none")
    return parse_status(os.fsencode(git(root, "status", *flags)))


def _index(root: str) -> Iterator[tuple[str, str, str, str]]:
    """The tag, mode, hash and path of each entry."""
    for entry in fields(root, "ls-files", "-z", "-v", "--stage"):
        head, _, path = entry.partition("\t")
        tag, mode, blob, _ = head.split()
        yield tag, mode, blob, path


def submodules(root: str) -> list[str]:
    """Those that are checked out, at any depth, by their paths from `root`."""
    linked = (path for _, mode, _, path in _index(root) if mode == "160000")
    own = [path for path in linked if os.path.exists(f"{root}/{path}/.git")]
    return own + [f"{path}/{inner}" for path in own for inner in submodules(f"{root}/{path}")]


def _hidden_changes(root: str) -> Iterator[str]:
    """`git status` passes over a file that is marked `assume-unchanged` or `skip-worktree`."""
    for tag, mode, blob, path in _index(root):
        is_hidden = (tag.islower() or tag == "S") and mode.startswith("100")
        if is_hidden and os.path.isfile(f"{root}/{path}") and git(root, "hash-object", "--", path) != blob:
            yield path


def uncommitted(root: str) -> list[str]:
    """The changed and the untracked files, in submodules too."""
    found: list[str] = []
    for prefix in ("", *(f"{path}/" for path in submodules(root))):
        folder = f"{root}/{prefix}"
        found += [prefix + path for path in (*status_of(folder).changed, *_hidden_changes(folder))]
    return sorted(set(found))


def _repositories_in(folder: str) -> Iterator[str]:
    for path, folders, names in os.walk(folder):
        if "HEAD" in names and "objects" in folders:
            folders[:] = set(folders) & {"modules"}
            yield path


def unpushed_submodules(worktree: Checkout) -> list[str]:
    """The submodules with commits or a stash that no remote has. Each worktree has its own clones of them."""
    root, modules = worktree.root, f"{worktree.git_dir}/modules"
    clones = {path: os.path.relpath(path, modules) for path in _repositories_in(modules)}
    clones |= {at: path for path in submodules(root) if os.path.isdir(at := f"{root}/{path}/.git")}
    # The commit at a shallow clone's edge was fetched, though it may be on no branch.
    own = ("rev-list", "-1", "--min-parents=1", "HEAD", "--branches", "--glob=refs/stas[h]")
    return sorted(
        name
        for path, name in clones.items()
        if git(root, f"--git-dir={path}", f"--work-tree={root}", *own, "--not", "--remotes")
    )


def _is_replaceable(worktree: Checkout, path: str) -> bool:
    own, mains = f"{worktree.root}/{path}", f"{worktree.main}/{path}"
    if os.path.islink(own) or os.path.basename(path) in _REBUILT or path.endswith(".pyc"):
        return True
    if os.path.isdir(own):
        is_marked = any(os.path.exists(f"{own}/{mark}") for mark in _MARKS)
        return is_marked or all(_is_replaceable(worktree, f"{path}/{name}") for name in os.listdir(own))
    is_separate = os.path.isfile(mains) and not os.path.realpath(mains).startswith(f"{worktree.root}/")
    return is_separate and filecmp.cmp(own, mains, shallow=False)


def ignored(worktree: Checkout) -> list[str]:
    """The ignored files and folders, but not caches, links, or copies of the main checkout's files."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    prefixes = ("", *(f"{path}/" for path in submodules(worktree.root)))
    found = {
        prefix + path.rstrip("/")
        for prefix in prefixes
        for path in fields(f"{worktree.root}/{prefix}", "ls-files", *flags)
    }
    # Git lists a folder that holds only ignored files, and those files too.
    outermost = (path for path in found if os.path.dirname(path) not in found)
    return sorted(path for path in outermost if not _is_replaceable(worktree, path))
