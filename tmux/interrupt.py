"""Sends one C-c to a client's pane, and not a byte to any other."""

import os
import re

from ..sources.process import ClientProcess
from ..sources.tmux_variable import server_of
from .server import Tmux, TmuxError

_FIELDS = "#{pid} #{pane_id} #{pane_pid} #{pane_dead} #{pane_input_off} #{pane_tty}"


def _shows_an_agent(screen: list[str]) -> bool:
    """In place of its own conversation. C-c would then stop that agent, or remove that teammate."""
    below_the_prompt = re.split(r"\n─{8,}[^\n]*", "\n".join(screen))[-1]
    return "◯ main" in below_the_prompt or any(re.match(r"\W*Viewing @.* esc to", line) for line in screen)


def interrupt(process: ClientProcess, variable: str, pane: str) -> str:
    """`variable` is the client's `$TMUX`. Returns why no key was sent; empty if one was."""
    socket, server_pid = server_of(variable)
    if not socket or not re.fullmatch(r"%\d+", pane):  # To tmux, an empty target is the active pane.
        return "no pane: it does not run in tmux"
    tmux = Tmux(socket, is_patient=True)
    try:
        own_sync = "".join(tmux.run(["show-options", "-pqv", "-t", pane, "synchronize-panes"]))
        found = "".join(tmux.run(["display-message", "-p", "-t", pane, _FIELDS])).split(" ", 5)
    except TmuxError:
        return f"no pane: {pane} is gone"
    # A new server on the same socket counts its panes from %0 again.
    if len(found) < 6 or found[:2] != [str(server_pid), pane] or found[3] == "1":
        return f"no pane: {pane} is gone"
    is_there = process.is_alive() and process.runs_under(int(found[2]))
    if not is_there or os.path.realpath(process.terminal() or "/") != os.path.realpath(found[5]):
        return f"no pane: {pane} runs another program"
    if process.standing()[0]:
        return "it is suspended"
    if process.is_in_editor():
        return "no key: your editor is open in its pane"
    sync = ["set-option", "-p", "-t", pane]
    try:
        if _shows_an_agent(tmux.run(["capture-pane", "-p", "-t", pane])):
            return "no key: its pane shows another agent, which C-c would remove"
        tmux.run(
            ["copy-mode", "-q", "-t", pane],
            ["select-pane", "-e", "-t", pane],
            [*sync, "synchronize-panes", "off"],
            ["send-keys", "-t", pane, "-H", "03"],  # As `C-c`, extended keys would respell it.
            [*sync, "synchronize-panes", own_sync] if own_sync else [*sync, "-u", "synchronize-panes"],
            *([["select-pane", "-d", "-t", pane]] if found[4] == "1" else []),
        )
    except TmuxError as error:
        return str(error)
    return ""
