"""A tmux window and its panes, as they are at one moment."""

from dataclasses import dataclass

from ..model.finder import Place
from .server import Tmux, TmuxError

# Our marks: on a pane, its role and its tab; on a window, its layout before the first side pane.
ROLE = "@cockpit-role"
TAB = "@cockpit-tab"
FOLLOWS = "@cockpit-follows"
LAYOUT = "@cockpit-layout"
_OF_WINDOW = ("window_id", "window_width", "window_height", "window_layout", LAYOUT, "window_zoomed_flag")
_OF_SERVER = ("session_id", "pid", "start_time")
_OF_PANE = (
    "pane_id",
    "pane_pid",
    "pane_left",
    "pane_top",
    "pane_width",
    "pane_height",
    "pane_active",
    "pane_floating_flag",
    ROLE,
    TAB,
    FOLLOWS,
)


@dataclass(frozen=True)
class Pane:
    id: str
    pid: int
    left: int
    top: int
    width: int
    height: int
    is_active: bool
    is_floating: bool
    role: str  # side or wall; empty for a pane that is not ours
    tab: str
    follows: str


@dataclass(frozen=True)
class Window:
    id: str
    width: int
    height: int
    layout: str
    layout_before: str
    is_zoomed: bool
    session: str
    server_pid: int
    server_started_at: int
    socket: str
    panes: dict[str, Pane]

    @property
    def sides(self) -> list[Pane]:
        """The oldest first."""
        return sorted(
            (pane for pane in self.panes.values() if pane.role == "side"), key=lambda pane: int(pane.id[1:])
        )

    @property
    def others(self) -> list[Pane]:
        return [pane for pane in self.panes.values() if not pane.role]

    @property
    def is_covered(self) -> bool:
        """By a zoomed pane, or since tmux 3.7 by a floating one. Moving a pane then spoils the layout."""
        return self.is_zoomed or any(pane.is_floating for pane in self.panes.values())

    def place(self, first: str) -> Place:
        ordered = sorted(self.others, key=lambda pane: pane.id != first)
        return Place(
            self.socket, self.server_pid, self.server_started_at, {pane.id: pane.pid for pane in ordered}
        )


def read_window(tmux: Tmux, target: str) -> Window:
    """The window of a pane, or a window by its id."""
    fields = "|".join(f"#{{{name}}}" for name in (*_OF_WINDOW, *_OF_SERVER, *_OF_PANE, "socket_path"))
    try:
        rows = [
            line.split("|", fields.count("|"))
            for line in tmux.run(["list-panes", "-t", target, "-F", fields])
        ]
    except TmuxError as error:
        raise (
            TmuxError(f"there is no pane {target} any more") if "can't find" in str(error) else error
        ) from None
    panes = [
        Pane(name, int(pid), int(x), int(y), int(width), int(height), active == "1", floats == "1", *marks)
        for name, pid, x, y, width, height, active, floats, *marks in (
            row[-len(_OF_PANE) - 1 : -1] for row in rows
        )
    ]
    name, width, height, layout, before, zoomed, session, pid, started, *_, socket = rows[0]
    by_id = {pane.id: pane for pane in panes}
    return Window(
        name,
        int(width),
        int(height),
        layout,
        before,
        zoomed == "1",
        session,
        int(pid),
        int(started),
        socket,
        by_id,
    )
