"""Finds and stops the keeper from outside."""

import os
import signal
import time
from contextlib import suppress

from ..alerts import abandoned
from ..config import paths
from ..state import files, presence
from ..system.threads import polling

_PATIENCE_S = 5.0


def keeper_pid() -> int | None:
    """The pid in the lock file is valid only while the lock is held."""
    with suppress(OSError, ValueError):
        if presence.keeper_runs():
            return int(files.read(paths.keeper_lock()))
    return None


def stop_keeper() -> None:
    """Returns once the keeper has ended. The next hook or render starts another."""
    for _ in polling(_PATIENCE_S, 0.02):
        if abs(time.time() - files.modified_at(presence.start_mark())) >= _PATIENCE_S:  # None is starting.
            break
    if pid := keeper_pid():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
        for _ in polling(_PATIENCE_S, 0.02):
            # The keeper empties the lock file a moment before it releases the lock.
            if not presence.keeper_runs() or keeper_pid() not in (pid, None):
                break


def recover() -> None:
    """Clears what a killed keeper left in tmux, and starts a new keeper if there are rules to enforce."""
    abandoned.clear()
    with suppress(OSError):
        if not presence.keeper_runs():
            os.truncate(paths.keeper_lock(), 0)
        if files.stamp(paths.budgets_file()):
            presence.start_keeper()
