"""Opens a window in which a session's client runs again, or shows a background session."""

import os
import shutil
import time

from ..config import paths
from ..config.errors import CockpitError
from ..sessions.notes import note_of, note_reopening
from ..sessions.ref import SessionRef
from ..sessions.windows import window_of
from ..system.tmux_env import server_of
from ..text.clean import summary
from .jump import go_to
from .layout import restore_window
from .overview import read_overview
from .server import Tmux
from .session_panes import WAITS_IF_IT_FAILS, mark_pane, open_window, restart_in_own_pane


def _client_command(ref: SessionRef, *arguments: str, from_up: bool = False) -> list[str]:
    """The session's client, in its profile."""
    if not (client := shutil.which(name := ref.client.name)):
        raise CockpitError(f"there is no `{name}` on PATH")
    chosen = ref.client.environment().items()
    profile = [word for key, value in chosen for word in ([f"{key}={value}"] if value else ["-u", key])]
    env = ["/usr/bin/env", *profile, f"PATH={os.environ.get('PATH', '')}"]
    program = (
        paths.module_command("cli.main", "up", "--no-pane", "--client", name, "--") if from_up else [client]
    )
    return [*env, *WAITS_IF_IT_FAILS, *program, *arguments]


def _window_name(ref: SessionRef) -> str:
    return note_of(ref.id).nickname or summary(os.path.basename(ref.project), 30) or ref.client.name


def reopen(ref: SessionRef, selected: bool, was_cut_off: bool = False) -> None:
    """Resumes a session in its folder, in a window with the name, place and side panes of its last."""
    if not (tmux := Tmux.of_this_terminal()):
        raise CockpitError("this is not a tmux pane, so there is no new window to resume it in")
    saved = window_of(ref.id)
    command = _client_command(
        ref, *ref.client.resume_arguments(ref.id), from_up=bool(saved and saved.from_up)
    )
    folder = ref.client.worktrees().resume_folder(ref.id, ref.project)
    if gone := [each for each in (ref.project, folder) if not os.path.isdir(each)]:
        raise CockpitError(f"its folder {summary(gone[0])} is gone")
    pane = restart_in_own_pane(tmux, ref.id, folder, command, selected)
    if not pane and saved:
        pane = restore_window(tmux, saved, saved.name or _window_name(ref), folder, command, selected)
    elif not pane:
        pane = open_window(tmux, _window_name(ref), folder, command, selected)
    note_reopening(ref.id, time.time(), was_cut_off)
    mark_pane(tmux, pane, ref.id)


def attach(ref: SessionRef, job_id: str, other_socket: str) -> str:
    """Shows a background session in a window: the one that we opened for it before, or a new one."""
    arguments = ref.client.attach_arguments(job_id)
    if not (socket := server_of(os.environ.get("TMUX", ""))[0] or other_socket):
        return f"To see it: {ref.client.shell_command(*arguments)}"
    tmux = Tmux(socket)
    for line in tmux.run(["list-panes", "-a", "-F", "#{pane_id} #{pane_start_command}"]):
        if line.endswith(" ".join(["", *arguments])):
            overview = read_overview(socket)
            return go_to(overview, overview.spots[line.partition(" ")[0]][0])
    open_window(tmux, _window_name(ref), ref.project, _client_command(ref, *arguments), selected=True)
    return ""
