"""Turns our keys and our status segment on and off, in tmux.conf and in the running server."""

import shutil
from collections.abc import Collection

from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..install import tmux_conf
from ..install.tmux_conf import KEYS, SEGMENT, Change
from ..text.clean import printable
from ..tmux import keys, status_bar
from ..tmux.server import Tmux
from .views.install import say_backup, show_heading
from .views.output import echo, say, styled, warn


def show(change: Change) -> None:
    if change.is_needed:
        show_heading(*change)
    for line in change.lines:
        echo(f"  {printable(line)}", fg="green" if line.startswith("+") else "red")


def save(parts: Collection[str]) -> None:
    show(change := tmux_conf.plan(parts))
    say_backup(tmux_conf.apply(change))


def switch(before: Collection[str], parts: Collection[str]) -> None:
    """A tmux.conf that cannot be changed does not keep them from the running server."""
    try:
        save(parts)
    except CockpitError as error:
        warn(f"{error}. `cockpit tmux conf` prints lines that you can add yourself.")
    server = Tmux.required(outside=True) if shutil.which("tmux") else None
    if not (server and server.is_running()):
        if KEYS in parts:
            say(f"In tmux, press the prefix, {read_settings().pane_key} and then m, for a menu.")
        return
    if KEYS in parts:
        opener = f"{keys.prefix_of(server)} {keys.bind(server, read_settings().pane_key, keep=True)}"
        echo(f"Press {styled(opener, bold=True)}, and then s for your sessions, or m for a menu.")
    elif KEYS in before:
        keys.unbind(server)
    if SEGMENT in parts:
        status_bar.add(server)
    elif SEGMENT in before:
        status_bar.remove(server)
