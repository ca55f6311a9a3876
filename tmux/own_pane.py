"""What a side pane does from the inside: it keeps its place, zooms and closes.

Looking at the window must stay cheap, so libtmux is imported only when something has to change.
"""

import os
import shutil
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from ..config.features import TABS
from .server import Tmux, TmuxError, chained
from .window import MIN_WIDTH, TAB, Window, pane_ids, pane_options, read_window, usual_width, width_of

if TYPE_CHECKING:
    from libtmux import Pane

_KEEPS_PLACE_S = 2.0  # After a pane has come or gone: a team lays the window out in several steps.


def mark_own_pane(role: str, tab: str, followed: str) -> None:
    """Sets the options that are still missing, in case the controller gave up on a slow tmux halfway."""
    if (tmux := Tmux.of_this_terminal()) and (pane := os.environ.get("TMUX_PANE")):
        with suppress(TmuxError):
            options = pane_options(role, tab, followed).items()
            tmux.run(*(["set-option", "-poq", "-t", pane, name, value] for name, value in options))


class OwnPane:
    def __init__(self, tmux: Tmux, pane: str, tab: str) -> None:
        self._tmux, self._pane, self._tab = tmux, pane, tab
        self._neighbours: set[str] | None = None
        # The pane's width as the user left it, and the window's width at that time.
        self._width, self._chosen_at_width = shutil.get_terminal_size().columns, 0
        self._window_width = self._width_set = 0
        self._keeps_place_until = 0.0

    def _libtmux_pane(self) -> "Pane":
        from .objects import pane_of

        return pane_of(self._tmux, self._pane)

    def showing(self, tab: str) -> None:
        """Records the tab in the pane's option, which `toggle` reads."""
        if tab != self._tab:
            self._tab = tab
            self._tmux.run(["set-option", "-p", "-t", self._pane, TAB, tab])

    def settle(self, home: Window, now: float) -> str:
        """Keeps the pane in its place, and returns the tab that the controller has asked for."""
        window = home if self._pane in home.panes else read_window(self._tmux, self._pane)
        if window.sides and window.sides[0].id == self._pane and not window.is_covered:
            self._keep_place(window, now)
        marked = window.panes[self._pane].tab
        self._tab = marked if marked in TABS else self._tab
        return self._tab

    def _keep_place(self, window: Window, now: float) -> None:
        """Acts when panes come or go, or the window is resized. Any other change is the user's."""
        sides, own, neighbours = window.sides, window.panes[self._pane], {pane.id for pane in window.others}
        if self._neighbours is None and window.layout_before:  # The window may have changed since the split.
            self._neighbours = set(pane_ids(window.layout_before))
            self._window_width = self._chosen_at_width = width_of(window.layout_before)
        if self._neighbours not in (None, neighbours):
            self._keeps_place_until = now + _KEEPS_PLACE_S
        self._neighbours = neighbours
        was_resized, self._window_width = self._window_width not in (0, window.width), window.width
        if was_resized and self._width:  # tmux takes as many columns from us as from the conversation.
            fair = max(MIN_WIDTH, min(self._width, usual_width(window.width)))
            wanted = min(self._width if window.width >= self._chosen_at_width else fair, window.width // 2)
            self._libtmux_pane().resize(width=wanted)
            self._width_set = wanted
            return
        if now > self._keeps_place_until:
            if own.width != self._width_set:
                self._width, self._chosen_at_width = own.width, window.width
            return
        width = max(MIN_WIDTH, min(self._width, window.width // 2))
        is_at_edge = all(pane.left == window.width - own.width for pane in sides)
        if is_at_edge and all(pane.left + pane.width < own.left for pane in window.others):
            if own.width != width:
                self._libtmux_pane().resize(width=width)
            return
        last = window.others[-1].id
        moves = [["move-pane", "-d", "-f", "-h", "-l", str(width), "-s", own.id, "-t", last]]
        moves += [["move-pane", "-d", "-v", "-s", pane.id, "-t", above.id] for above, pane in pairwise(sides)]
        moves += [["select-layout", "-E", "-t", last], ["resize-pane", "-t", own.id, "-x", str(width)]]
        if any(pane.left for pane in window.others):  # The first column should not pay for our room.
            first = min(window.others, key=lambda pane: pane.left)
            half = (window.width - width) // 2
            moves.append(["resize-pane", "-t", first.id, "-x", str(min(first.width, half))])
        self._libtmux_pane().server.cmd(*chained(*moves))

    def zoom(self, is_on: bool) -> None:
        if read_window(self._tmux, self._pane).is_zoomed != is_on:
            self._libtmux_pane().resize(zoom=True)

    def leave(self) -> None:
        from .controller import Controller

        Controller(self._tmux, self._pane).close_this_pane()
