"""Asks git about a checkout, taking no lock and running no program that the repository configures."""

import os
from collections.abc import Sequence

from msgspec import Struct

from ...config.errors import CockpitError
from ...state.keeper_state import Git
from ...text.clean import summary
from .. import subprocesses
from .checkout import Checkout, find_checkout, first_line

TIMEOUT_S = 5.0
_MAX_BYTES = 8 << 20
# Git before 2.36 would take `core.fsmonitor=false` for the name of a program.
_SAFE_SETTINGS = {"core.fsmonitor": "", "core.hooksPath": os.devnull, "diff.autoRefreshIndex": "false"}
# A partial clone would otherwise fetch missing objects, through a program that the repository names.
_SAFE_ENV = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_RUN_NO_FILTER = ("ls-tree", "cat-file", "check-attr", "merge-base", "config", "log")
NO_COMMIT = "(initial)"  # As `Status.commit`.


class GitError(CockpitError):
    pass


class Status(Struct):
    branch: str | None = None  # None when detached.
    commit: str = ""
    ahead: int | None = None
    behind: int | None = None
    changed: list[str] = []
    untracked: set[str] = set()
    conflicted: set[str] = set()
    renamed_from: list[str] = []


def run_git(
    root: str,
    options: Sequence[str],
    arguments: Sequence[str],
    timeout_s: float,
    env: dict[str, str],
    stdin: bytes,
    max_bytes: int,
) -> subprocesses.Output:
    """Raises only if git does not run to its end."""
    try:
        done = subprocesses.run(
            ["git", "-C", root, *options, *arguments], "/", timeout_s, env, stdin, max_bytes
        )
    except FileNotFoundError:
        raise GitError("git is not installed") from None
    except OSError as error:
        raise GitError(f"git {arguments[0]} in {root}: {error}") from None
    if len(done.out) >= max_bytes:
        raise GitError(f"git {arguments[0]} in {root}: it printed more than {max_bytes >> 20} MB")
    return done


def _git(root: str, *arguments: str, settings: dict[str, str], stdin: bytes = b"") -> subprocesses.Output:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _SAFE_ENV
    env["COCKPIT_EMPTY"] = ""
    # Options rather than variables: an old git refuses an unknown option, but ignores an unknown variable.
    options = ["--no-optional-locks"]
    for key, value in settings.items():  # `-c` takes no key that holds `=`.
        options += [f"--config-env={key}=COCKPIT_EMPTY"] if "=" in key else ["-c", f"{key}={value}"]
    return run_git(root, options, arguments, TIMEOUT_S, env, stdin, _MAX_BYTES)


def _without_own_filters(root: str) -> dict[str, str]:
    """`git status` runs a file's clean filter to compare it. The user's own, such as LFS, may stay."""
    asked = ("-z", "--name-only", "--get-regexp", r"^filter\.")
    found = _git(root, "config", "--show-scope", *asked, settings={})
    fields = os.fsdecode(found.out).split("\0")
    scoped = zip(fields[::2], fields[1::2], strict=False)
    keys = [key for scope, key in scoped if scope not in ("global", "system")]
    if found.code > 1:  # 1 is for no match. Git before 2.26 has no `--show-scope`.
        found = _git(root, "config", *asked, settings={})
        keys = os.fsdecode(found.out).split("\0")[:-1]
    if found.code > 1:
        raise GitError(f"git config in {root}: {found.problem}")
    off = {"clean": "", "smudge": "", "process": "", "required": "false"}
    return {f"{key.rpartition('.')[0]}.{name}": value for key in keys for name, value in off.items()}


def parse_status(output: bytes) -> Status:
    """Reads `git status --porcelain=v2 --branch -z`."""
    status = Status()
    entries = iter(os.fsdecode(output).split("\0"))
    for entry in entries:
        kind, _, rest = entry.partition(" ")
        if kind == "#":
            name, _, value = rest.partition(" ")
            if name == "branch.head":
                status.branch = None if value == "(detached)" else value
            elif name == "branch.oid":
                status.commit = value
            elif name == "branch.ab" and value.count(" ") == 1 and "?" not in value:
                status.ahead, status.behind = (abs(int(count)) for count in value.split())
        elif (before_path := {"?": 0, "1": 7, "2": 8, "u": 9}.get(kind)) is not None:
            status.changed.append(rest.split(" ", before_path)[-1])
            if kind in "?u":
                (status.untracked if kind == "?" else status.conflicted).add(status.changed[-1])
            elif kind == "2":
                status.renamed_from.append(next(entries, ""))
    return status


def ask(root: str, command: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """Runs a git command that only reads, and returns its output."""
    settings = _SAFE_SETTINGS | (_without_own_filters(root) if command not in _RUN_NO_FILTER else {})
    done = _git(root, command, *arguments, settings=settings, stdin=stdin)
    if done.code:
        raise GitError(f"git {command} in {root}: {done.problem}")
    return done.out


def read_status(root: str) -> Status:
    arguments = ("--porcelain=v2", "--branch", "-z", "--untracked-files=all", "--ignore-submodules=dirty")
    return parse_status(ask(root, "status", *arguments))


def _head(checkout: Checkout) -> Status | None:
    try:
        head = first_line(f"{checkout.git_dir}/HEAD")
    except OSError:
        return None
    if not head.startswith("ref: "):
        return Status(commit=head)
    branch = head.removeprefix("ref: ").removeprefix("refs/heads/")
    return None if branch == ".invalid" else Status(branch)  # A reftable keeps HEAD elsewhere.


def described(checkout: Checkout, status: Status | None) -> Git | None:
    """What the pill shows. While git has not answered, that is the branch and no counts."""
    known = status or _head(checkout)
    if known is None:
        return None
    return Git(
        root=checkout.root,
        repository=summary(checkout.repository),
        worktree=summary(checkout.worktree),
        branch=summary(known.branch or known.commit[:7]),
        detached=known.branch is None,
        changed=len(status.changed) if status else None,
        ahead=known.ahead,
        behind=known.behind,
    )


def branch_of(folder: str) -> str:
    """The folder's branch, read without starting git. Empty outside a checkout."""
    checkout = find_checkout(folder) if folder.startswith("/") else None
    found = checkout and described(checkout, None)
    return found.branch if found else ""


def would_track(path: str, root: str = "") -> bool:
    """Whether `path` is in a checkout, or that at `root`, which does not ignore it."""
    try:
        return (
            _git(root or os.path.dirname(path), "check-ignore", "-q", path, settings=_SAFE_SETTINGS).code == 1
        )
    except GitError:
        return False
