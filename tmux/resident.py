"""What a pane of ours does about tmux, from the inside."""

import shutil
from itertools import pairwise

from ..config.settings import TABS
from .server import Tmux
from .side_panes import MIN_WIDTH, pane_ids, remove, usual_width, width_of
from .window import TAB, Window, read_window

DEFENDS_S = 2.0


class Resident:
    def __init__(self, tmux: Tmux, pane: str, tab: str) -> None:
        self._tmux, self._pane, self._tab = tmux, pane, tab
        self._neighbours: set[str] | None = None
        # Its width as the user left it, and the window's then.
        self._width, self._chosen_in = shutil.get_terminal_size().columns, 0
        self._window_width = self._given = 0
        self._defends_until = 0.0

    def showing(self, tab: str) -> None:
        """So that `toggle` knows."""
        if tab != self._tab:
            self._tab = tab
            self._tmux.run(["set-option", "-p", "-t", self._pane, TAB, tab])

    def settle(self, home: Window, now: float) -> str:
        """Keeps its place, and returns the tab that it is asked to show."""
        window = home if self._pane in home.panes else read_window(self._tmux, self._pane)
        if window.sides and window.sides[0].id == self._pane and not window.is_covered:
            self._keep_place(window, now)
        marked = window.panes[self._pane].tab
        self._tab = marked if marked in TABS else self._tab
        return self._tab

    def _keep_place(self, window: Window, now: float) -> None:
        """When panes come or go, or the window is resized. Any other change is the user's."""
        sides, own, neighbours = window.sides, window.panes[self._pane], {pane.id for pane in window.others}
        if self._neighbours is None and window.layout_before:  # Either may have changed while we started.
            self._neighbours = set(pane_ids(window.layout_before))
            self._window_width = self._chosen_in = width_of(window.layout_before)
        if self._neighbours not in (None, neighbours):
            self._defends_until = now + DEFENDS_S  # A team lays the window out in several steps.
        self._neighbours = neighbours
        was_resized, self._window_width = self._window_width not in (0, window.width), window.width
        if was_resized and self._width:  # tmux takes as many columns from us as from the conversation.
            fair = max(MIN_WIDTH, min(self._width, usual_width(window.width)))
            wanted = min(self._width if window.width >= self._chosen_in else fair, window.width // 2)
            self._tmux.run(["resize-pane", "-t", own.id, "-x", str(wanted)])
            self._given = wanted
            return
        if now > self._defends_until:
            if own.width != self._given:
                self._width, self._chosen_in = own.width, window.width
            return
        width = max(MIN_WIDTH, min(self._width, window.width // 2))
        is_at_edge = all(pane.left == window.width - own.width for pane in sides)
        if is_at_edge and all(pane.left + pane.width < own.left for pane in window.others):
            if own.width != width:
                self._tmux.run(["resize-pane", "-t", own.id, "-x", str(width)])
            return
        moves = [["move-pane", "-d", "-f", "-h", "-l", str(width), "-s", own.id, "-t", window.others[-1].id]]
        moves += [["move-pane", "-d", "-v", "-s", pane.id, "-t", above.id] for above, pane in pairwise(sides)]
        moves += [
            ["select-layout", "-E", "-t", window.others[-1].id],
            ["resize-pane", "-t", own.id, "-x", str(width)],
        ]
        if any(pane.left for pane in window.others):  # The first column should not pay for our room.
            first = min(window.others, key=lambda pane: pane.left)
            moves.append(
                ["resize-pane", "-t", first.id, "-x", str(min(first.width, (window.width - width) // 2))]
            )
        self._tmux.run(*moves)

    def zoom(self, is_on: bool) -> None:
        if read_window(self._tmux, self._pane).is_zoomed != is_on:
            self._tmux.run(["resize-pane", "-Z", "-t", self._pane])

    def leave(self) -> None:
        window = read_window(self._tmux, self._pane)
        if window.panes[self._pane].role == "side":
            remove(self._tmux, window, [self._pane])
