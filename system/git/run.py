"""Runs git as the user would: with their hooks, filters and identity, unlike `command.ask`."""

import os

from .. import subprocesses
from .command import GitError, run_git

_TIMEOUT_S = 300  # A checkout of a large repository, or the user's hooks.
_MAX_BYTES = 32 << 20
# Inside a hook or an alias, these name another checkout than the one that is meant.
_OF_A_CHECKOUT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def attempt(root: str, *arguments: str, stdin: bytes = b"") -> subprocesses.Output:
    """Raises only if git does not run to its end."""
    env = {name: value for name, value in os.environ.items() if name not in _OF_A_CHECKOUT}
    return run_git(root, ["--no-optional-locks"], arguments, _TIMEOUT_S, env, stdin, _MAX_BYTES)


def git(root: str, *arguments: str) -> str:
    """The output, without its last newline. Raises if git fails."""
    done = attempt(root, *arguments)
    if done.code:
        problem = done.problem.strip() or done.out.decode(errors="replace").strip() or "it failed"
        raise GitError(f"git {arguments[0]}: {problem}")
    return os.fsdecode(done.out).removesuffix("\n")


def answer(root: str, *arguments: str) -> str:
    """For a question to which a failure means "there is none". Empty then."""
    done = attempt(root, *arguments)
    return "" if done.code else os.fsdecode(done.out).removesuffix("\n")


def fields(root: str, *arguments: str) -> list[str]:
    """The output of a command that was given `-z`."""
    return list(filter(None, git(root, *arguments).split("\0")))
