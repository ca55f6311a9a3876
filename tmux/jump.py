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
from ..model.resuming import profile_prefix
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


def _client_command(known: Known, *arguments: str) -> list[str]:
    """Claude Code in that session's profile."""
    if not (client := shutil.which("claude")):
        raise CockpitError("there is no `claude` on PATH")
    is_default = known.profile == paths.default_profile()
    profile = ["-u", "CLAUDE_CONFIG_DIR"] if is_default else [f"CLAUDE_CONFIG_DIR={known.profile}"]
    env = ["/usr/bin/env", *profile, f"PATH={os.environ.get('PATH', '')}"]
    return [*env, *WAITS_IF_IT_FAILS, client, *arguments]


def _open_window(tmux: Tmux, known: Known, command: list[str], selected: bool) -> None:
    name = as_format(summary(os.path.basename(known.project), 30) or "claude")
    window = ["new-window", *([] if selected else ["-d"]), "-n", name, "-c", as_format(known.project)]
    tmux.run([*window, "--", *command])


def reopen(known: Known, selected: bool) -> None:
    """Resumes a session in a new window, in its folder."""
    if not (tmux := Tmux.of_this_terminal()):
        raise CockpitError("this is not a tmux pane, so there is no new window to resume it in")
    command = _client_command(known, "--resume", known.id)
    if not os.path.isdir(known.project):
        raise CockpitError(f"its folder {summary(known.project)} is gone")
    _open_window(tmux, known, command, selected)
    note_reopening(known.id, time.time())


def attach(known: Known, job_id: str, other_socket: str) -> str:
    """Shows a background session in a window: the one that we opened for it before, or a new one."""
    if not (socket := server_of(os.environ.get("TMUX", ""))[0] or other_socket):
        return f"To see it: {profile_prefix(known.profile)}claude attach {shlex.quote(job_id)}"
    tmux = Tmux(socket)
    for line in tmux.run(["list-panes", "-a", "-F", "#{pane_id} #{pane_start_command}"]):
        if line.endswith(f" attach {job_id}"):
            overview = read_overview(socket)
            return go_to(overview, overview.spots[line.partition(" ")[0]][0])
    _open_window(tmux, known, _client_command(known, "attach", job_id), selected=True)
    return ""
