"""Sends one C-c or Esc to a client's pane, and not a byte to any other."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from ..clients.client import Client
from ..system.process import ClientProcess
from ..system.threads import in_thread, polling
from ..system.tmux_env import server_of
from .server import Tmux, TmuxError, TmuxTimeoutError, chained

Objection = Callable[[list[str]], str]  # Why no key may be sent to a pane that shows these lines.
_FIELDS = "#{pid} #{pane_id} #{pane_pid} #{pane_dead} #{pane_input_off} #{pane_tty}"
_MENU_SHOWS_WITHIN_S, _MENU_LINES = 1.5, 8


def prepare_interrupt() -> None:
    """Imports libtmux in the background, so that `interrupt` need not wait for it."""
    if "libtmux" not in sys.modules:
        in_thread("tmux", lambda: import_module(".objects", __package__))


def interrupt(client: Client, process: ClientProcess, variable: str, pane: str) -> str:
    """`variable` is the client's `$TMUX`. Returns why no key was sent; empty if one was.

    A client may answer C-c with a menu. It then gets an Enter, while its `interrupting_choice` shows.
    """
    removes = "no key: its pane shows another agent, which C-c would remove"
    press, choice = partial(_press, client, process, variable, pane), client.interrupting_choice
    problem = press("03", lambda screen: removes * client.shows_an_agent(screen))

    def unless_asked(screen: list[str]) -> str:
        last_lines = list(filter(str.strip, screen))[-_MENU_LINES:]
        return "" if any(line.startswith(choice) for line in last_lines) else "no menu"

    for _ in polling(_MENU_SHOWS_WITHIN_S) if choice and not problem else ():
        if press("0d", unless_asked) != "no menu":
            break
    return problem


def escape(client: Client, process: ClientProcess, variable: str, pane: str, objection: Objection) -> str:
    """As `interrupt`, for Esc."""
    return _press(client, process, variable, pane, "1b", objection)


def _press(
    client: Client, process: ClientProcess, variable: str, pane: str, code: str, objection: Objection
) -> str:
    socket, server_pid = server_of(variable)
    if not socket or not re.fullmatch(r"%\d+", pane):  # To tmux, an empty target is the active pane.
        return "no pane: it does not run in tmux"
    from .objects import pane_of

    target = pane_of(Tmux(socket), pane)
    try:
        own_sync = "".join(target.cmd("show-options", "-pqv", "synchronize-panes").stdout)
        found = "".join(target.display_message(_FIELDS, get_text=True)).split(" ", 5)
        # A new server on the same socket counts its panes from %0 again.
        if len(found) < 6 or found[:2] != [str(server_pid), pane] or found[3] == "1":
            return f"no pane: {pane} is gone"
        is_there = process.is_alive() and process.runs_under(int(found[2]))
        if not is_there or os.path.realpath(process.terminal() or "/") != os.path.realpath(found[5]):
            return f"no pane: {pane} runs another program"
        if process.is_suspended():
            return "it is suspended"
        if process.is_in_editor(client.prompt_file):
            return "no key: your editor is open in its pane"
        if why_not := objection(target.capture_pane()):
            return why_not
    except TmuxTimeoutError as error:
        return f"no key: {error}"
    except TmuxError:
        return f"no pane: {pane} is gone"
    sync = ["set-option", "-p", "-t", pane]
    # Copy mode and `select-pane -d` would swallow the key, and synchronized panes would get it too.
    commands = chained(
        ["copy-mode", "-q", "-t", pane],
        ["select-pane", "-e", "-t", pane],
        [*sync, "synchronize-panes", "off"],
        ["send-keys", "-t", pane, "-H", code],  # With extended keys, `C-c` arrives as an escape sequence.
        [*sync, "synchronize-panes", own_sync] if own_sync else [*sync, "-u", "synchronize-panes"],
        *([["select-pane", "-d", "-t", pane]] if found[4] == "1" else []),
    )
    try:
        with suppress(TmuxTimeoutError):  # The key arrives when tmux goes on. A second would end the client.
            target.server.cmd(*commands)
    except TmuxError as error:
        return str(error)
    return ""
