"""Takes the person to a pane, or to a new window."""

import os
import shlex
import shutil
import time
from contextlib import suppress

from ..config import paths
from ..config.errors import CockpitError
from ..model.known import Known
from ..model.notes import note_reopening
from ..sources.tmux_variable import server_of
from ..text.clean import summary
from .overview import Overview, Spot, read_overview
from .server import Tmux, TmuxError, as_format

# A client that fails at once would take its message with it.
WAITS_IF_IT_FAILS = (
    "/bin/sh",
    "-c",
    '"$@" || { printf "\\nIt ended with status %s. Press Enter. " $?; read _; }',
    "sh",
)


def go_to(overview: Overview, spot: Spot) -> str:
    """Shows it in the terminal that was used last. Returns what is left for the person to do."""
    tmux, own = Tmux(overview.socket), server_of(os.environ.get("TMUX", ""))[0]
    commands = [["select-window", "-t", f"{spot.session}:{spot.window}"], ["select-pane", "-t", spot.pane]]
    commands += [["switch-client", "-c", viewer.tty, "-t", spot.session] for viewer in overview.viewers[:1]]
    tmux.run(*commands)
    is_own = bool(own) and os.path.realpath(own) == os.path.realpath(overview.socket)
    if overview.viewers:
        return "" if is_own else f"It is shown in the terminal {overview.viewers[0].tty}"
    attach = shlex.join(tmux.command("attach", "-t", spot.session))
    with suppress(TmuxError):
        for viewer in read_overview(own).viewers[:1] if own and not is_own else ():
            Tmux(own).run(["detach-client", "-t", viewer.tty, "-E", attach])
            return ""
    return f"To see it: {summary(attach, 1000)}"


def reopen(known: Known, selected: bool) -> None:
    """Resumes a session in a new window, in its folder."""
    tmux, client = Tmux.of_this_terminal(), shutil.which("claude")
    if not tmux:
        raise CockpitError("this is not a tmux pane, so there is no new window to resume it in")
    if not client:
        raise CockpitError("there is no `claude` on PATH")
    if not os.path.isdir(known.project):
        raise CockpitError(f"its folder {summary(known.project)} is gone")
    is_default = known.profile == paths.default_profile()
    profile = ["-u", "CLAUDE_CONFIG_DIR"] if is_default else [f"CLAUDE_CONFIG_DIR={known.profile}"]
    env = ["/usr/bin/env", *profile, f"PATH={os.environ.get('PATH', '')}"]
    name = as_format(summary(os.path.basename(known.project), 30) or "claude")
    window = ["new-window", *([] if selected else ["-d"]), "-n", name, "-c", as_format(known.project)]
    tmux.run([*window, "--", *env, *WAITS_IF_IT_FAILS, client, "--resume", known.id])
    note_reopening(known.id, time.time())
