"""Runs the command whose output the user wants as a pill."""

from ..config.errors import CockpitError
from ..state import files
from ..state.statusline_state import payload_path
from ..text.clean import summary
from . import subprocesses


def first_line(command: str, timeout_s: float, session_id: str, cwd: str) -> str:
    """Runs the command in the session's folder, with the status line's last input on stdin."""
    done = subprocesses.run(
        ["/bin/sh", "-c", command], cwd, timeout_s, stdin=files.read(payload_path(session_id))
    )
    if done.code and done.err:  # A quiet failure, like that of `grep`, only means nothing to say.
        raise CockpitError(f"exited with {done.code}: {done.problem}")
    lines = (summary(line) for line in done.out.decode(errors="replace").split("\n"))
    return next(filter(None, lines), "")
