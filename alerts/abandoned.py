"""Takes a dead keeper's segment and marks out of tmux, where they would pass for live."""

import subprocess
from contextlib import suppress

from ..config import paths
from ..state import presence
from ..tmux.marks import set_marks
from ..tmux.segment import set_segment
from ..tmux.server import Tmux, TmuxError
from .memory import recall


def clear() -> None:
    for socket in recall().servers:
        with suppress(TmuxError):  # It has ended too.
            if not presence.keeper_runs():
                set_segment(Tmux(socket), "")
                set_marks(Tmux(socket), {})


def clear_if_we_are_killed() -> "subprocess.Popen[bytes]":
    """Starts a shell that waits for a line. If its stdin ends without one, so have we."""
    command = ["/bin/sh", "-c", 'read -r _ || exec "$@"', "sh", *paths.module_command("alerts.abandoned")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


if __name__ == "__main__":
    clear()
