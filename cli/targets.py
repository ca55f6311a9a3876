"""Which session a command means."""

import os
from contextlib import suppress

from ..config.errors import CockpitError
from ..reports.target import find_session
from ..sessions import by_place
from ..sessions.ref import SessionRef
from ..text.ids import short_id
from ..tmux.server import Tmux, TmuxError
from ..tmux.window import read_window


def of_this_window(pane: str | None = None) -> SessionRef | None:
    tmux, pane = Tmux.of_this_terminal(), pane or os.environ.get("TMUX_PANE")
    with suppress(TmuxError):
        if tmux and pane:
            return by_place.of_window(read_window(tmux, pane).place(pane))
    return None


def nearest() -> SessionRef | None:
    """This window's, this folder's, or the newest."""
    return of_this_window() or by_place.of_folder_or_newest(os.getcwd())


def has_ended(ref: SessionRef) -> CockpitError:
    return CockpitError(f"session {short_id(ref.id)} has ended. `cockpit ls` lists those that run")


def running(prefix: str | None = None, pane: str | None = None) -> SessionRef:
    """A tmux key, which gives `pane`, never reaches into another window."""
    if prefix is not None:
        ref = find_session(prefix)
        if not by_place.live_one(ref.id):
            raise has_ended(ref)
        return ref
    ref = of_this_window(pane)
    ref = ref and by_place.live_one(ref.id)
    if ref := ref or (None if pane else by_place.of_folder_or_newest(os.getcwd(), only_live=True)):
        return ref
    raise CockpitError("no session runs in this window" if pane else "no session is running")
