"""Opens a window for a session's client, and finds and closes that pane and its side panes again."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from .server import Tmux, TmuxError, as_format
from .window import FOLLOWS, ROLE

# If a client fails at once, its pane would close before the message can be read.
_FAILED = "It ended with status"
_WAIT = f'"$@" || {{ printf "\\n{_FAILED} %s. Press Enter. " $?; read _; }}'
WAITS_IF_IT_FAILS = ("/bin/sh", "-c", _WAIT, "sh")
_OPENED_FOR = "@cockpit-opened-for"  # Of a pane: the session that we opened it for.
_FIELDS = ("pane_id", "window_id", "pane_pid", "pane_dead", "pane_tty", ROLE, FOLLOWS, _OPENED_FOR)


class PaneState(NamedTuple):
    id: str
    window: str
    pid: int
    is_dead: bool
    tty: str
    role: str  # Empty unless the pane shows our tabs.
    follows: str
    opened_for: str

    def programs(self) -> list[int]:
        """The processes that the pane's shell runs."""
        with suppress(psutil.Error):
            children = [] if self.is_dead else psutil.Process(self.pid).children()
            return [each.pid for each in children if each.status() != psutil.STATUS_ZOMBIE]
        return []


def open_window(
    tmux: Tmux, name: str, folder: str, command: list[str], selected: bool, place: Sequence[str] = ()
) -> str:
    """Returns its pane. `place` is more flags for `new-window`."""
    window = ["new-window", *([] if selected else ["-d"]), *place, "-n", as_format(name)]
    return tmux.run([*window, "-PF", "#{pane_id}", "-c", as_format(folder), "--", *command])[0]


def mark_pane(tmux: Tmux, pane: str, session_id: str) -> None:
    with suppress(TmuxError):  # Its program may have ended already.
        tmux.run(["set-option", "-p", "-t", pane, _OPENED_FOR, session_id])


def read_panes(tmux: Tmux) -> dict[str, PaneState]:
    lines = tmux.run(["list-panes", "-a", "-F", "|".join(f"#{{{name}}}" for name in _FIELDS)])
    rows = (line.split("|", len(_FIELDS) - 1) for line in lines)
    return {
        pane: PaneState(pane, window, int(pid), dead == "1", tty, role, follows, opened_for)
        for pane, window, pid, dead, tty, role, follows, opened_for in rows
    }


def restart_in_own_pane(tmux: Tmux, session_id: str, folder: str, command: list[str], selected: bool) -> str:
    """Runs the command in the pane that still shows the session's failure. Returns it; empty if none does."""
    for pane in read_panes(tmux).values():
        if pane.opened_for == session_id and not pane.programs():
            select = [["select-window", "-t", pane.id], ["select-pane", "-t", pane.id]] if selected else []
            tmux.run(["respawn-pane", "-k", "-t", pane.id, "-c", as_format(folder), "--", *command], *select)
            return pane.id
    return ""


def failure_in(tmux: Tmux, pane: str) -> str | None:
    """What a program that failed under WAITS_IF_IT_FAILS has printed. None unless it has failed."""
    screen = "\n".join(tmux.run(["capture-pane", "-p", "-J", "-S", "-20", "-t", pane]))
    printed, has_failed, rest = screen.rpartition(_FAILED)
    if not has_failed:
        return None
    lines = [line for line in printed.splitlines() if line.strip() and not line.startswith("cockpit: ")]
    return " ".join(lines[-8:]) or f"it ended with status {rest.partition('.')[0].strip()}"


def keep_open(tmux: Tmux, pane: str) -> None:
    """Has the pane outlast its program. Its side pane would close with it, and that may be our caller."""
    tmux.run(["set-option", "-p", "-t", pane, "remain-on-exit", "on"])


def stop_keeping_open(tmux: Tmux, pane: str) -> None:
    tmux.run(["set-option", "-pu", "-t", pane, "remain-on-exit"])


def close_with_side_panes(tmux: Tmux, pane: str) -> bool:
    """Returns whether its window has gone. Any other pane of the user's stays."""
    panes = read_panes(tmux)
    if not (own := panes.get(pane)):
        return False
    neighbours = [each for each in panes.values() if each.window == own.window and each is not own]
    is_alone = all(each.role for each in neighbours)
    tabs = {each.id for each in panes.values() if each.role and each.follows == pane}
    tabs |= {each.id for each in neighbours if is_alone}
    last = os.environ.get("TMUX_PANE")
    tmux.run(*(["kill-pane", "-t", each] for each in (pane, *sorted(tabs, key=lambda each: each == last))))
    return is_alone
