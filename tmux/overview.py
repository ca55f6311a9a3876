"""Where a server's panes are, and what its terminals are looking at."""

import os
from typing import NamedTuple

from ..system.tmux_env import server_of
from ..text.clean import summary
from .server import Tmux, TmuxError
from .window import FOLLOWS

OPENER = "@cockpit-opener"  # The key that opens our table.
_OF_SERVER = f"server|#{{pid}}|#{{start_time}}|#{{version}}|#{{{OPENER}}}|#{{prefix}}"
_OF_PANE = (
    "pane|#{pane_id}|#{window_id}|#{session_id}|#{window_active}#{pane_active}"
    "|#{session_name}:#{window_index}.#{pane_index}"
)
_OF_CLIENT = (
    f"client|#{{client_tty}}|#{{session_id}}|#{{pane_id}}|#{{{FOLLOWS}}}|#{{client_flags}}|#{{client_activity}}"
    "|#{client_width}|#{?SSH_CONNECTION,1,0}|#{client_termname} #{client_termtype}"
)


class Spot(NamedTuple):
    """Where a pane is, in one tmux session."""

    pane: str
    window: str
    session: str
    is_selected: bool  # Whether it is the active pane of its session's active window.
    label: str  # `work:2.1`


class Viewer(NamedTuple):
    """A terminal that is attached to the server."""

    tty: str
    session: str
    panes: tuple[str, str]  # The active pane, and the pane that it follows if it is a side pane.
    is_focused: bool  # Always true without tmux's `focus-events`.
    active_at: int
    width: int
    is_remote: bool
    terminal: str


class Overview(NamedTuple):
    socket: str
    pid: int
    started_at: int
    keys: str  # `C-b a`; empty if ours are not bound.
    spots: dict[str, list[Spot]]  # By pane. A window can be in several sessions.
    viewers: list[Viewer]  # The terminal that was used last is first.
    is_old: bool  # tmux 3.2

    def spot_of(self, variable: str, pane: str, since: float) -> Spot | None:
        """`variable` is the client's `$TMUX`. A new server on the same socket counts panes from %0 again."""
        socket, pid = server_of(variable)
        is_here = socket == self.socket and (pid == self.pid or since >= self.started_at + 1)
        spots = self.spots.get(pane, []) if is_here else []
        shown = [viewer.session for viewer in self.viewers]
        return min(spots, key=lambda spot: [*shown, spot.session].index(spot.session), default=None)

    @property
    def last_key_at(self) -> int:
        return self.viewers[0].active_at if self.viewers else 0

    def watching(self, pane: str) -> Viewer | None:
        """The terminal that shows the pane, unless another terminal has been used since."""
        used_last = (viewer for viewer in self.viewers if viewer.active_at == self.last_key_at)
        return next((viewer for viewer in used_last if pane in viewer.panes and viewer.is_focused), None)

    def targets(self) -> list[tuple[Viewer, list[str]]]:
        """How `display-message` reaches each terminal. On tmux 3.2 it reaches only the one used last."""
        if self.is_old:
            return [(each, ["-t", each.session]) for each in self.viewers[:1]]
        return [(each, ["-c", each.tty]) for each in self.viewers]


def read_overview(socket: str) -> Overview:
    lines = Tmux(socket).run(
        ["list-sessions", "-F", _OF_SERVER],
        ["list-panes", "-a", "-F", _OF_PANE],
        ["list-clients", "-F", _OF_CLIENT],
    )
    if not lines:
        raise TmuxError("tmux has no session")
    _, pid, started, version, opener, prefix = lines[0].split("|", 5)
    is_old = version.startswith("3.2")
    spots: dict[str, list[Spot]] = {}
    viewers: list[Viewer] = []
    for line in lines:
        if line.startswith("pane|"):
            _, pane, window, session, active, label = line.split("|", 5)
            spots.setdefault(pane, []).append(Spot(pane, window, session, active == "11", summary(label, 60)))
        elif line.startswith("client|"):
            _, tty, session, pane, follows, flags, at, width, ssh, terminal = line.split("|", 9)
            is_focused = "focused" in flags or is_old  # tmux 3.2 does not report focus.
            if "control-mode" not in flags and "suspended" not in flags and os.path.isabs(tty):
                shown, is_ssh = (pane, follows or pane), ssh == "1"
                viewers.append(Viewer(tty, session, shown, is_focused, int(at), int(width), is_ssh, terminal))
    viewers.sort(key=lambda viewer: -viewer.active_at)
    keys = f"{prefix} {opener}" if opener else ""
    return Overview(socket, int(pid), int(started), keys, spots, viewers, is_old)
