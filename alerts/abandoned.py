"""Removes a dead keeper's status segment and window marks from tmux, where they would look current."""

import subprocess
from contextlib import suppress

from ..config import paths
from ..state import presence
from ..tmux.marks import set_marks
from ..tmux.server import Tmux, TmuxError
from ..tmux.status_bar import set_segment
from .sent_log import load_sent_log


def clear() -> None:
    for socket in load_sent_log().servers:
        with suppress(TmuxError):  # The server has ended too.
            if not presence.keeper_runs():
                set_segment(Tmux(socket), "")
                set_marks(Tmux(socket), {})


def clear_if_we_are_killed() -> "subprocess.Popen[bytes]":
    """Starts a shell that runs `clear` if its stdin ends without a line, as when the keeper is killed."""
    command = ["/bin/sh", "-c", 'read -r _ || exec "$@"', "sh", *paths.module_command("alerts.abandoned")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


if __name__ == "__main__":
    clear()
