"""Screens and servers that the user has started, and that would write our files again after a purge."""

import posix

from ..config import paths
from . import files


def _folder() -> str:
    return f"{paths.state_dir()}/running"


def note_running(command: str) -> None:
    """Notes that `command` is running, for as long as this process lives."""
    try:
        names()
        files.try_lock(f"{_folder()}/{posix.getpid()} {command}")
    except OSError:
        pass  # The command works without the note.


def names() -> list[str]:
    """The process id and command of each one that runs. The notes of ended processes are removed."""
    found: list[str] = []
    for name in files.names(_folder()):
        if files.is_locked(f"{_folder()}/{name}"):
            found.append(name)
        else:
            files.remove(f"{_folder()}/{name}")
    return found
