"""Opens, switches and closes our panes, and keeps them in their place."""

import os
import re
import shlex
import signal
from contextlib import suppress

from ..config import paths
from ..config.settings import SESSION_TABS
from .server import Tmux, TmuxError, as_format
from .window import FOLLOWS, LAYOUT, ROLE, TAB, Pane, Window, read_window

MIN_WIDTH = 30
_MIN_BESIDE = 50  # What the conversation keeps. With less, the tabs float.
_MIN_HEIGHT = 8
# A new pane gets the server's environment, which may be older than the user's.
_PASSED_ON = (
    *("HOME", "PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR"),
    *("EDITOR", "VISUAL", "NO_COLOR", "COLORFGBG", "TZ", "PYTHONUSERBASE"),
)


def pane_command() -> list[str]:
    """`cockpit-pane`, whether or not it is on PATH."""
    return paths.module_command("cli.pane")


def usual_width(window_width: int) -> int:
    return min(100, window_width * 38 // 100)


def _command(tab: str, followed: str, role: str, session: str | None) -> list[str]:
    env = [f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ]
    pinned = ["--session", session] if session else []
    return ["/usr/bin/env", *env, *pane_command(), tab, "--pane", followed, "--role", role, *pinned]


def _marks(pane: str, role: str, tab: str, followed: str) -> list[list[str]]:
    marks = {ROLE: role, TAB: tab, FOLLOWS: followed, "remain-on-exit": "off", "synchronize-panes": "off"}
    return [["set-option", "-p", "-t", pane, name, value] for name, value in marks.items()]


def pane_ids(layout: str) -> list[str]:
    """A layout is `SUM,WxH,X,Y,PANE` with nested parts, or since tmux 3.8 JSON."""
    return sorted(f"%{number}" for number in re.findall(r'(?:\d+x\d+,\d+,\d+,|"I":"%)(\d+)', layout))


def width_of(layout: str) -> int:
    return int(re.findall(r'(?:,|"w":)(\d+)', layout)[0])


class Controller:
    """Acts on the window of one pane."""

    def __init__(self, tmux: Tmux, pane: str, width: int = 0, session: str | None = None) -> None:
        self._tmux, self._width, self._session = tmux, width, session
        self._window = read_window(tmux, pane)
        asked = self._window.panes.get(pane) or next(
            each for each in self._window.panes.values() if each.is_active
        )
        self._asked, self._followed = asked, asked.follows or asked.id
        if asked.role == "side" and self._followed not in self._window.panes and self._window.others:
            self._followed = self._window.others[0].id

    def open(self, tab: str | None, default: str, new: bool = False, floats: bool = True) -> bool:
        """Returns whether it is in a pane. In a window too narrow for one, it `floats`."""
        window = self._window
        present = self._asked if self._asked.role else next(iter(window.sides), None)
        same = next((pane for pane in window.sides if pane.tab == tab), None)
        if window.is_zoomed and window.sides and not self._asked.role:
            self._tmux.run(["resize-pane", "-Z", "-t", window.id])
        if present and (not new or present.role == "wall"):
            if self._session:
                self._restart(same or present, tab or present.tab)
            elif tab and not same:
                self._switch(present, tab)
        elif window.sides:
            if not same or self._session:
                self._stack(tab or default)
        elif self._side_width() < MIN_WIDTH:
            if floats:
                self.popup(tab or default)
            return False
        else:
            saved = ["set-option", "-w", "-t", window.id, LAYOUT, window.layout]
            self._split(
                tab or default, [saved], "-f", "-h", "-l", str(self._side_width()), "-t", self._followed
            )
        return True

    def _side_width(self) -> int:
        wanted = max(MIN_WIDTH, self._width or usual_width(self._window.width))
        return min(wanted, self._window.width - _MIN_BESIDE)

    def _split(self, tab: str, first: list[list[str]], *placing: str, role: str = "side") -> str:
        command = _command(tab, self._followed, role, self._session)
        pane = self._tmux.run(
            *first, ["split-window", "-d", "-P", "-F", "#{pane_id}", *placing, "--", *command]
        )[0]
        self._tmux.run(*_marks(pane, role, tab, self._followed))
        return pane

    def _stack(self, tab: str) -> None:
        tallest = max(self._window.sides, key=lambda pane: pane.height)
        if tallest.height < 2 * _MIN_HEIGHT + 1:
            raise TmuxError(
                "there is no room for another pane in this window; `cockpit-pane open all` has them all"
            )
        self._split(tab, [], "-v", "-t", tallest.id)

    def _restart(self, pane: Pane, tab: str) -> None:
        command = _command(tab, self._followed, pane.role, self._session)
        self._tmux.run(
            ["set-option", "-p", "-t", pane.id, TAB, tab],
            ["respawn-pane", "-k", "-t", pane.id, "--", *command],
        )

    def _switch(self, pane: Pane, tab: str) -> None:
        """Not by a key, which a filter or copy mode would swallow. A resize makes it look at its mark."""
        self._tmux.run(["set-option", "-p", "-t", pane.id, TAB, tab])
        with suppress(ProcessLookupError):
            os.kill(pane.pid, signal.SIGWINCH)

    def toggle(self, tab: str | None, default: str, new: bool = False) -> None:
        if any(tab in (None, pane.tab) for pane in self._window.sides):
            self.close(tab)
        elif self._asked.role == "wall":
            self.close_all()
        else:
            self.open(tab, default, new)

    def close(self, tab: str | None) -> None:
        remove(self._tmux, self._window, [pane.id for pane in self._window.sides if tab in (None, pane.tab)])

    def _clients(self) -> list[str]:
        """The last used first."""
        listed = self._tmux.run(
            ["list-clients", "-t", self._window.session, "-F", "#{client_activity} #{client_name}"]
        )
        return [line.partition(" ")[2] for line in sorted(listed, reverse=True)]

    def popup(self, tab: str) -> None:
        if not (clients := self._clients()):
            raise TmuxError(
                f"a popup needs a terminal that is attached to tmux, and a side pane a window of "
                f"{MIN_WIDTH + _MIN_BESIDE} columns (this one has {self._window.width})"
            )
        size = ["-w", "100%" if self._window.width < 100 else "85%", "-h", "90%"]
        shown = shlex.join(_command(tab, self._followed, "popup", self._session))
        popup = Tmux(self._window.socket).command("display-popup", "-c", clients[0], "-E", *size, shown)
        # Asked for directly, a popup would keep us waiting until it is closed.
        self._tmux.run(["run-shell", "-b", as_format(f"{shlex.join(popup)} >/dev/null 2>&1; true")])

    def close_popup(self) -> None:
        for client in self._clients():
            self._tmux.run(["display-popup", "-C", "-c", client])

    def _wall(self) -> str | None:
        """The window that has a pane for each tab."""
        listed = self._tmux.run(
            [
                "list-panes",
                "-s",
                "-t",
                self._window.session,
                "-F",
                f"#{{{ROLE}}} #{{{FOLLOWS}}} #{{window_id}}",
            ]
        )
        return next((line.split()[2] for line in listed if line.startswith(f"wall {self._followed} ")), None)

    def open_all(self) -> None:
        if wall := self._wall():
            self._tmux.run(["select-window", "-t", wall])
            return
        window = self._window
        across = 3 if window.width >= 3 * (MIN_WIDTH + 10) else 2
        if window.width < across * (MIN_WIDTH + 1) - 1 or window.height < 6 // across * 6:
            raise TmuxError(f"six panes need a larger window than {window.width} by {window.height}")
        command = _command(SESSION_TABS[0], self._followed, "wall", self._session)
        new = [
            "new-window",
            "-d",
            "-a",
            "-t",
            window.id,
            "-n",
            "cockpit",
            "-P",
            "-F",
            "#{pane_id}",
            "--",
            *command,
        ]
        panes = self._tmux.run(new)
        self._tmux.run(*_marks(panes[0], "wall", SESSION_TABS[0], self._followed))
        for index, tab in enumerate(SESSION_TABS[1:], 1):
            is_top, left = index < across, across - index if index < across else 6 // across - index // across
            share = f"{100 * left // (left + 1)}%"
            placing = ("-h", "-t", panes[-1]) if is_top else ("-v", "-t", panes[index - across])
            panes.append(self._split(tab, [], *placing, "-l", share, role="wall"))
        self._tmux.run(["select-window", "-t", panes[0]])

    def toggle_all(self) -> None:
        if self._wall():
            self.close_all()
        else:
            self.open_all()

    def close_all(self) -> None:
        if wall := self._wall():
            self._tmux.run(["kill-window", "-t", wall])


def remove(tmux: Tmux, window: Window, panes: list[str]) -> None:
    """With the last of them, the window gets back its layout, if it still has the same other panes."""
    commands = [["kill-pane", "-t", pane] for pane in panes]
    if panes and len(panes) == len(window.sides) and window.others:
        if pane_ids(window.layout_before) == sorted(pane.id for pane in window.others):
            commands.append(["select-layout", "-t", window.id, window.layout_before])
        commands.append(["set-option", "-wu", "-t", window.id, LAYOUT])
    if commands:
        tmux.run(*commands)
