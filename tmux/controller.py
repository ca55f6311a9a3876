"""Opens, switches and closes side panes, popups and the window of all tabs, through libtmux."""

import os
import re
import shlex
import signal
from contextlib import suppress

from libtmux import Pane, Window
from libtmux.constants import PaneDirection, WindowDirection

from ..clients.catalog import CLIENTS
from ..config import paths
from ..config.features import SESSION_TABS
from .objects import Program, server_of
from .server import Tmux, TmuxError, as_format, chained
from .window import FOLLOWS, LAYOUT, MIN_WIDTH, ROLE, TAB, pane_ids, pane_options, usual_width

_MIN_BESIDE = 50  # The columns that the conversation keeps. With fewer, the tabs open in a popup.
_MIN_HEIGHT = 8
# A new pane gets the server's environment, which may be older than the user's.
_PASSED_ON = (
    *("HOME", "PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *(name for client in CLIENTS for name in client.variables),
    *("EDITOR", "VISUAL", "NO_COLOR", "COLORFGBG", "TZ", "PYTHONUSERBASE", "COCKPIT_DEBUG"),
)


def pane_command() -> list[str]:
    """`cockpit-pane`, whether or not it is on PATH."""
    return paths.module_command("cli.pane")


def _option(holder: Pane | Window, name: str) -> str:
    """Empty if unset. libtmux's `show_option` would raise then, and converts text to other types."""
    return "".join(holder.cmd("display-message", "-p", f"#{{{name}}}").stdout)


def _having(options: dict[str, str]) -> str:
    """A tmux filter for the panes whose options have these values."""
    names = " ".join(f"#{{{name}}}" for name in options)
    return f"#{{==:{names},{' '.join(options.values())}}}"


class Controller:
    """Acts on the window of one pane. An empty `pane` is the active one."""

    def __init__(self, tmux: Tmux, pane: str, width: int = 0, session: str | None = None) -> None:
        self._server, self._width, self._session = server_of(tmux), width, session
        if not re.fullmatch(r"%(0|[1-9]\d*)", pane):  # libtmux finds a pane only by its id.
            pane = "".join(self._server.cmd("list-panes", "-f#{pane_active}", "-F#D", target=pane).stdout)
        self._pane = Pane.from_pane_id(self._server, pane)
        self._window, self._role = self._pane.window, _option(self._pane, ROLE)
        self._columns, self._rows = int(self._window.window_width or 0), int(self._window.window_height or 0)
        self._followed = _option(self._pane, FOLLOWS) if self._role else pane
        if self._role == "side" and (others := self._ids_of_others()) and self._followed not in others:
            self._followed = others[0]

    def _sides(self, tab: str | None = None) -> list[Pane]:
        """The side panes, or those that show `tab`. The oldest is first."""
        found = self._window.search_panes(filter=_having({ROLE: "side"} | ({TAB: tab} if tab else {})))
        return sorted(found, key=lambda pane: int(str(pane.id)[1:]))

    def _ids_of_others(self) -> list[str]:
        return [str(pane.id) for pane in self._window.search_panes(filter=_having({ROLE: ""}))]

    def _program(self, tab: str, role: str) -> Program:
        env = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
        pinned = ["--session", self._session] if self._session else []
        arguments = [tab, "--pane", self._followed, "--role", role, *pinned]
        return Program(shlex.join(["/usr/bin/env", *env, *pane_command(), *arguments]))

    def _marked(self, pane: Pane, tab: str, role: str) -> Pane:
        for name, value in pane_options(role, tab, self._followed).items():
            pane.set_option(name, value)
        return pane

    def open(self, tab: str | None, default: str, new: bool = False, floats: bool = True) -> bool:
        """Returns False if the window is too narrow for a side pane. With `floats`, a popup opens then."""
        sides = self._sides()
        present = self._pane if self._role else next(iter(sides), None)
        same = next(iter(self._sides(tab)), None) if tab and sides else None
        if self._window.window_zoomed_flag == "1" and sides and not self._role:
            self._pane.resize(zoom=True)
        if present and (not new or self._role == "wall"):
            if self._session:
                pane, tab = same or present, tab or _option(present, TAB)
                pane.set_option(TAB, tab).respawn(shell=self._program(tab, self._role or "side"), kill=True)
            elif tab and not same:
                # A filter or copy mode would swallow a key. After a resize the pane reads its option.
                present.set_option(TAB, tab)
                with suppress(ProcessLookupError):
                    os.kill(int(str(present.pane_pid)), signal.SIGWINCH)
        elif not sides:
            return self._open_first(tab or default, floats)
        elif not same or self._session:
            tallest = max(sides, key=lambda pane: int(pane.height or 0))
            if int(tallest.height or 0) < 2 * _MIN_HEIGHT + 1:
                raise TmuxError(
                    "there is no room for another pane in this window; `cockpit-pane open all` has them all"
                )
            self._marked(tallest.split(shell=self._program(tab or default, "side")), tab or default, "side")
        return True

    def _open_first(self, tab: str, floats: bool) -> bool:
        width = min(max(MIN_WIDTH, self._width or usual_width(self._columns)), self._columns - _MIN_BESIDE)
        if width >= MIN_WIDTH:
            self._window.set_option(LAYOUT, str(self._window.window_layout))
            program, right = self._program(tab, "side"), PaneDirection.Right
            pane = self._pane.split(direction=right, full_window_split=True, size=width, shell=program)
            self._marked(pane, tab, "side")
        elif floats:
            self.popup(tab)
        return width >= MIN_WIDTH

    def toggle(self, tab: str | None, default: str, new: bool = False) -> None:
        if self._sides(tab):
            self.close(tab)
        elif self._role == "wall":
            self.close_all()
        else:
            self.open(tab, default, new)

    def close(self, tab: str | None) -> None:
        for pane in self._sides(tab):
            self._close_side(pane)

    def close_this_pane(self) -> None:
        if self._role == "side":
            self._close_side(self._pane)
        else:
            self._pane.kill()

    def _close_side(self, pane: Pane) -> None:
        """After the last side pane, the window gets its layout back if it has the same other panes."""
        if len(self._sides()) > 1 or not (others := self._ids_of_others()):
            pane.kill()
            return
        window, layout = str(self._window.id), _option(self._window, LAYOUT)
        restore = [["select-layout", "-t", window, layout]] if pane_ids(layout) == sorted(others) else []
        # One call, because this process may be the pane's own, and nothing should be drawn in between.
        pane.cmd("kill-pane", ";", *chained(*restore, ["set-option", "-wu", "-t", window, LAYOUT]))

    def _terminals(self) -> list[str]:
        """The tmux clients of this session. The one used last is first."""
        listed = self._pane.session.cmd("list-clients", "-F", "#{client_activity} #{client_name}").stdout
        return [line.partition(" ")[2] for line in sorted(listed, reverse=True)]

    def popup(self, tab: str) -> None:
        if not (terminals := self._terminals()):
            raise TmuxError(
                f"a popup needs a terminal that is attached to tmux, and a side pane a window of "
                f"{MIN_WIDTH + _MIN_BESIDE} columns (this one has {self._columns})"
            )
        size = ["-w", "100%" if self._columns < 100 else "85%", "-h", "90%"]
        tmux = Tmux(_option(self._pane, "socket_path"))
        popup = tmux.command("display-popup", "-c", terminals[0], "-E", *size, self._program(tab, "popup"))
        # Run directly, `display-popup` would not return until the popup is closed.
        self._server.run_shell(as_format(f"{shlex.join(popup)} >/dev/null 2>&1; true"), background=True)

    def close_popup(self) -> None:
        for terminal in self._terminals():
            self._server.cmd("display-popup", "-C", "-c", terminal)

    def _window_of_all(self) -> Window | None:
        panes = self._pane.session.search_panes(filter=_having({ROLE: "wall", FOLLOWS: self._followed}))
        return panes[0].window if panes else None

    def open_all(self) -> None:
        (self._window_of_all() or self._new_window_of_all()).select()

    def _new_window_of_all(self) -> Window:
        across = 3 if self._columns >= 3 * (MIN_WIDTH + 10) else 2
        if self._columns < across * (MIN_WIDTH + 1) - 1 or self._rows < 6 // across * 6:
            raise TmuxError(f"six panes need a larger window than {self._columns} by {self._rows}")
        program = self._program(SESSION_TABS[0], "wall")
        window = self._window.new_window("cockpit", window_shell=program, direction=WindowDirection.After)
        panes = [self._marked(window.panes[0], SESSION_TABS[0], "wall")]
        for index, tab in enumerate(SESSION_TABS[1:], 1):
            if index < across:
                beside, direction, to_come = panes[-1], PaneDirection.Right, across - index
            else:
                beside, direction = panes[index - across], PaneDirection.Below
                to_come = 6 // across - index // across
            size = f"{100 * to_come // (to_come + 1)}%"  # `percentage=` fails on tmux 3.4.
            pane = beside.split(direction=direction, size=size, shell=self._program(tab, "wall"))
            panes.append(self._marked(pane, tab, "wall"))
        return window

    def toggle_all(self) -> None:
        (self.close_all if self._window_of_all() else self.open_all)()

    def close_all(self) -> None:
        if window := self._window_of_all():
            window.kill()
