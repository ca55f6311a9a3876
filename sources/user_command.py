"""Runs the command whose output the user wants as a pill."""

import os

from ..config.errors import CockpitError
from ..state import files
from ..state.client import payload_path
from ..text.clean import summary
from . import programs


def first_line(command: str, timeout_s: float, session_id: str, cwd: str) -> str:
    """Runs it in the session's folder, with the status line's last input on stdin."""
    done = programs.run(
        ["/bin/sh", "-c", command], cwd, timeout_s, stdin=files.read(payload_path(session_id))
    )
    if done.code and done.err:  # A quiet failure, like that of `grep`, only means nothing to say.
        raise CockpitError(f"exited with {done.code}: {os.fsdecode(done.err)}")
    lines = (summary(line) for line in done.out.decode(errors="replace").split("\n"))
    return next(filter(None, lines), "")
