"""Finds and stops the keeper from outside."""

import os
import signal
import time
from contextlib import suppress

from ..alerts import abandoned
from ..config import paths
from ..state import files, presence

_PATIENCE_S = 5.0


def keeper_pid() -> int | None:
    """The number in the lock file counts only while the lock is held."""
    with suppress(OSError, ValueError):
        if presence.keeper_runs():
            return int(files.read(paths.keeper_lock()))
    return None


def _is_starting() -> bool:
    return abs(time.time() - files.modified_at(presence.start_mark())) < _PATIENCE_S


def stop_keeper() -> None:
    """Returns once it is gone. The next hook or render starts another."""
    deadline = time.monotonic() + _PATIENCE_S
    while _is_starting() and time.monotonic() < deadline:
        time.sleep(0.02)
    if pid := keeper_pid():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + _PATIENCE_S
        # Its number leaves the file a moment before it lets go of the lock.
        while presence.keeper_runs() and keeper_pid() in (pid, None) and time.monotonic() < deadline:
            time.sleep(0.02)


def recover() -> None:
    """Clears what a killed keeper left in tmux, and starts another if there are rules to enforce."""
    abandoned.clear()
    with suppress(OSError):
        if not presence.keeper_runs():
            os.truncate(paths.keeper_lock(), 0)
        if files.stamp(paths.budgets_file()):
            presence.start_keeper()
