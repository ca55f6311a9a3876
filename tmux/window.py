"""A tmux window at one moment, read with one call and without libtmux, for code that asks often."""

import re
from typing import NamedTuple

from ..sessions.by_place import Place
from .server import Tmux

MIN_WIDTH = 30
ROLE = "@cockpit-role"  # Of a pane: `side`, or `wall` in the window of all tabs.
TAB = "@cockpit-tab"
FOLLOWS = "@cockpit-follows"  # Of a pane: the pane whose session it shows.
LAYOUT = "@cockpit-layout"  # Of a window: its layout before the first side pane.
_FIELDS = (
    *("pane_id", "pane_pid", "pane_left", "pane_width", "pane_floating_flag", ROLE, TAB),
    *("window_id", "window_width", LAYOUT, "window_zoomed_flag", "pid", "start_time", "socket_path"),
)


def pane_options(role: str, tab: str, followed: str) -> dict[str, str]:
    """The options of a pane of ours. The role is last, so that a pane that has one has them all."""
    return {TAB: tab, FOLLOWS: followed, "remain-on-exit": "off", "synchronize-panes": "off", ROLE: role}


def usual_width(window_width: int) -> int:
    return min(100, window_width * 38 // 100)


def pane_ids(layout: str) -> list[str]:
    """A layout is `SUM,WxH,X,Y,PANE` with nested parts, or since tmux 3.8 JSON."""
    return sorted(f"%{number}" for number in re.findall(r'(?:\d+x\d+,\d+,\d+,|"I":"%)(\d+)', layout))


def width_of(layout: str) -> int:
    return int(re.findall(r'(?:,|"w":)(\d+)', layout)[0])


class Pane(NamedTuple):
    id: str
    pid: int
    left: int
    width: int
    is_floating: bool
    role: str  # Empty for a pane that is not ours.
    tab: str


class Window(NamedTuple):
    id: str
    width: int
    layout_before: str
    is_zoomed: bool
    server_pid: int
    server_started_at: int
    socket: str
    panes: dict[str, Pane]

    @property
    def sides(self) -> list[Pane]:
        """The side panes. The oldest is first."""
        sides = (pane for pane in self.panes.values() if pane.role == "side")
        return sorted(sides, key=lambda pane: int(pane.id[1:]))

    @property
    def others(self) -> list[Pane]:
        return [pane for pane in self.panes.values() if not pane.role]

    @property
    def is_covered(self) -> bool:
        """Whether a pane is zoomed, or floats (tmux 3.7). Moving a pane then spoils the layout."""
        return self.is_zoomed or any(pane.is_floating for pane in self.panes.values())

    def place(self, first: str) -> Place:
        ordered = sorted(self.others, key=lambda pane: pane.id != first)
        pids = {pane.id: pane.pid for pane in ordered}
        return Place(self.socket, self.server_pid, self.server_started_at, pids)


def read_window(tmux: Tmux, target: str) -> Window:
    """The window of a pane, or a window by its id."""
    fields = "|".join(f"#{{{name}}}" for name in _FIELDS)
    lines = tmux.run(["list-panes", "-t", target, "-F", fields])
    rows = [line.split("|", len(_FIELDS) - 1) for line in lines]
    panes = {
        name: Pane(name, int(pid), int(left), int(width), floats == "1", role, tab)
        for name, pid, left, width, floats, role, tab, *_ in rows
    }
    *_, name, width, layout, zoomed, pid, started, socket = rows[0]
    return Window(name, int(width), layout, zoomed == "1", int(pid), int(started), socket, panes)
