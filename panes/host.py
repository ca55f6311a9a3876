"""Where the tabs run, and so which session they show: a plain terminal, or a pane of tmux."""

import os
from collections.abc import Generator
from contextlib import contextmanager, suppress

from ..config import paths
from ..config.errors import CockpitError
from ..model import finder
from ..model.known import Known, names_in
from ..state import files
from ..tmux.resident import Resident
from ..tmux.server import Tmux, TmuxError
from ..tmux.window import Window, read_window
from .desk import Desk

_LOOK_AGAIN_S = 5.0
_ASK_TMUX_S = 15.0  # Besides at each resize, which comes with nearly all that we care about.
_NO_SESSION = "No session yet. Start Claude Code, and it shows here."
_NONE_HERE = "No session in this window yet. Start Claude Code in it, and it shows here."


class Host:
    def __init__(self, tab: str, session: str | None, pane: str | None, role: str | None) -> None:
        """`role` is `side`, `wall` or `popup` for what `cockpit-pane open` started beside `pane`."""
        self._prefix, self._role, self.is_popup = session, role, role == "popup"
        self._own = os.environ.get("TMUX_PANE", "")
        self._followed = pane or self._own
        self._tmux = Tmux.of_this_terminal()
        self._resident = (
            Resident(self._tmux, self._own, tab) if self._tmux and role in ("side", "wall") else None
        )
        self._window: Window | None = None
        self._looked: tuple[object, float] = (None, 0.0)
        self._checked_at = 0.0
        if pane and not role:
            read_window(self._tmux or Tmux.required(), pane)

    def session(self, shown: Known | None, now: float) -> Known:
        """Raises CockpitError, saying why there is none. Looks again only when a session has come or gone."""
        registry = f"{paths.profile()}/sessions"
        signs = (
            names_in(paths.active_dir()),
            [(name, files.stamp(f"{registry}/{name}")) for name in names_in(registry)],
        )
        if shown and signs == self._looked[0] and abs(now - self._looked[1]) < _LOOK_AGAIN_S:
            return shown
        is_news, self._looked = signs != self._looked[0], (signs, now)
        if self._prefix:
            return (shown and (finder.live_one(shown.id) or shown)) or finder.by_id(self._prefix)
        window = self._read_window() if is_news or not self._window else self._window
        known = finder.of_window(window.place(self._followed), shown) if window else None
        has_nothing_new = known is None or known is shown
        if has_nothing_new and not self._role:  # A plain terminal is not bound to its window.
            stays = shown and (not is_news or (window and shown.pane in window.panes))
            known = shown if stays else finder.of_folder_or_newest(os.getcwd())
        if known is None:
            raise CockpitError(_NONE_HERE if self._role else _NO_SESSION)
        return known

    def _read_window(self) -> Window | None:
        if self._tmux and self._followed:
            home = self._own if self._role == "side" else self._window.id if self._window else self._followed
            try:
                self._window = read_window(self._tmux, home)
            except TmuxError:
                self._window = None
        return self._window

    def keep_up(self, desk: Desk, now: float, resized: bool) -> bool:
        """Does what tmux asks of a pane of ours. Returns False when that is to end."""
        if not self._resident:
            return True
        with suppress(TmuxError):
            self._resident.showing(desk.tab)
            if resized or abs(now - self._checked_at) >= _ASK_TMUX_S:
                self._checked_at, window = now, self._read_window()
                if not window or not window.others:
                    return False
                desk.tab = self._resident.settle(window, now)
        return True

    def close(self) -> None:
        with suppress(TmuxError):
            if self._resident:
                self._resident.leave()

    def copy(self, text: str) -> bool:
        with suppress(TmuxError):
            if self._tmux:
                self._tmux.copy(text)
                return True
        return False

    @contextmanager
    def enlarged(self) -> Generator[None]:
        """A side pane is too narrow to edit in."""
        with suppress(TmuxError):
            if self._resident:
                self._resident.zoom(True)
        yield
        with suppress(TmuxError):
            if self._resident:
                self._resident.zoom(False)
