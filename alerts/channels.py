"""Tells the person something about some sessions, without making the teller wait."""

import threading
from collections.abc import Iterable
from contextlib import suppress

from ..config.errors import CockpitError
from ..model.session import Session
from ..sources.tmux_variable import server_of
from ..state.log import log
from ..tmux.server import LightTmux, TmuxError
from .desktop import DISPLAY_VARIABLES, notify


def tell(text: str, sessions: Iterable[Session], on_desktop: bool) -> None:
    """In every terminal of their tmux servers: the person is seldom looking at the session itself."""
    panes: dict[str, str] = {}  # By socket.
    display: dict[str, str] = {}
    for session in sessions:
        variable, pane = session.place()
        panes[server_of(variable)[0]] = pane
        display |= {name: value for name in DISPLAY_VARIABLES if (value := session.cached.variable(name))}
    panes.pop("", None)
    threading.Thread(target=_tell, args=(text, panes, display if on_desktop else None), daemon=True).start()


def _tell(text: str, panes: dict[str, str], display: dict[str, str] | None) -> None:
    for socket, pane in panes.items():
        with suppress(TmuxError):
            tmux = LightTmux(socket)
            for target in set(tmux.run(["list-clients", "-F", "#{session_id}"])) or {pane}:
                tmux.say(f"cockpit: {text}", target, seconds=6)
    if display is not None:
        try:
            notify("Claude Code", text, display)
        except (CockpitError, OSError) as error:
            log("notification", str(error))
