"""Which session a command means."""

import os
from contextlib import suppress

from ..config.errors import CockpitError
from ..model import finder
from ..model.known import Known
from ..tmux.server import Tmux, TmuxError
from ..tmux.window import read_window


def of_this_window(pane: str | None = None) -> Known | None:
    tmux, pane = Tmux.of_this_terminal(), pane or os.environ.get("TMUX_PANE")
    with suppress(TmuxError):
        if tmux and pane:
            return finder.of_window(read_window(tmux, pane).place(pane))
    return None


def nearest() -> Known | None:
    """This window's, this folder's, or the newest."""
    return of_this_window() or finder.of_folder_or_newest(os.getcwd())


def running(prefix: str | None = None, pane: str | None = None) -> Known:
    """A tmux key, which gives `pane`, never reaches into another window."""
    if prefix is not None:
        known = finder.by_id(prefix)
        if not finder.live_one(known.id):
            raise CockpitError(f"session {known.id[:8]} has ended. `cockpit ls` lists those that run")
        return known
    known = of_this_window(pane)
    known = known and finder.live_one(known.id)
    if known := known or (None if pane else finder.of_folder_or_newest(os.getcwd(), only_live=True)):
        return known
    raise CockpitError("no session runs in this window" if pane else "no session is running")
