"""Chooses the session that the tabs show, by where they run: a plain terminal, or a pane of tmux."""

import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from ..clients.catalog import client_at, own_profiles, usual_client
from ..config import paths
from ..config.errors import CockpitError
from ..reports.target import find_session
from ..reports.watch import TeamWatch
from ..sessions import by_place
from ..sessions.ref import SessionRef, live_sessions
from ..system.listing import names_in
from ..tmux.own_pane import OwnPane
from ..tmux.server import Tmux, TmuxError, TmuxTimeoutError
from ..tmux.window import Window, read_window
from .ui.line import Line, Span

if TYPE_CHECKING:
    from .frame import Frame

_LOOK_AGAIN_S = 5.0
_ASK_TMUX_S = 15.0  # tmux is also asked at each resize, which nearly every relevant change causes.
_ELSEWHERE = [Span(" Another window's · 0 goes back", "amber", "0")]
_NO_SESSION = "No session yet. Start {}, and it shows here."
_NONE_HERE = "No session in this window yet. Start {} in it, and it shows here."


class SessionSource:
    def __init__(self, tab: str, session: str | None, pane: str | None, role: str | None) -> None:
        """`role` is `side`, `wall` or `popup` if `cockpit-pane open` started this process beside `pane`."""
        self._prefix, self._role, self.is_popup = session, role, role == "popup"
        self._own_id = os.environ.get("TMUX_PANE", "")
        self._followed = pane or self._own_id
        self._tmux = Tmux.of_this_terminal()
        is_ours = role in ("side", "wall")
        self._own_pane = OwnPane(self._tmux, self._own_id, tab) if self._tmux and is_ours else None
        self._window: Window | None = None
        self._looked: tuple[object, float] = (None, 0.0)
        self._checked_at = self._followed_at = 0.0
        if pane and not role:
            read_window(self._tmux or Tmux.required(), pane)

    def shown_in(self, frame: "Frame", shown: SessionRef | None, now: float) -> SessionRef:
        """As `session`, unless the frame follows a row of the Sessions tab. It follows through a `/clear`."""
        if followed := frame.followed:
            if not shown or abs(now - self._followed_at) >= _LOOK_AGAIN_S:
                self._followed_at = now
                frame.followed = next(
                    (each for each in live_sessions() if each.listing == followed.listing), followed
                )
            is_elsewhere = self._window and followed.pane not in self._window.panes
            self._set_banner(frame, _ELSEWHERE if self._own_pane and is_elsewhere else None)
            return frame.followed
        self._set_banner(frame, None)
        return self.session(shown, now)

    def _set_banner(self, frame: "Frame", line: Line | None) -> None:
        if self._own_pane:
            frame.banner = [line] if line else []

    def session(self, shown: SessionRef | None, now: float) -> SessionRef:
        """The session to show, or a CockpitError saying why not. Cached until a session comes or goes."""
        clients = map(client_at, own_profiles())
        entries = [(each, client.registry_stamp(each)) for client in clients for each in client.registered()]
        stamps = (names_in(paths.active_dir()), entries)
        if shown and stamps == self._looked[0] and abs(now - self._looked[1]) < _LOOK_AGAIN_S:
            return shown
        is_news, self._looked = stamps != self._looked[0], (stamps, now)
        if self._prefix:
            return (shown and (by_place.live_one(shown.id) or shown)) or find_session(self._prefix)
        window = self._read_window() if is_news or not self._window else self._window
        ref = by_place.of_window(window.place(self._followed), shown) if window else None
        has_nothing_new = ref is None or ref is shown
        if has_nothing_new and not self._role:  # A plain terminal is not bound to its window.
            stays = shown and (not is_news or (window and shown.pane in window.panes))
            ref = shown if stays else by_place.of_folder_or_newest(os.getcwd())
        if ref is None:
            raise CockpitError((_NONE_HERE if self._role else _NO_SESSION).format(usual_client().title))
        return ref

    def _read_window(self) -> Window | None:
        if self._tmux and self._followed:
            home = self._window.id if self._window else self._followed
            try:
                self._window = read_window(self._tmux, self._own_id if self._role == "side" else home)
            except TmuxTimeoutError:
                pass  # A server that is slow still has the window.
            except TmuxError:
                self._window = None
        return self._window

    def keep_up(self, frame: "Frame", now: float, resized: bool) -> bool:
        """Keeps our own pane in step with tmux. Returns False when the pane should close."""
        if not self._own_pane:
            return True
        with suppress(TmuxError):
            self._own_pane.showing(frame.tab)
            if resized or abs(now - self._checked_at) >= _ASK_TMUX_S:
                self._checked_at, window = now, self._read_window()
                if not window or not window.others:
                    return False
                frame.tab = self._own_pane.settle(window, now)
        return True

    def close(self) -> None:
        with suppress(TmuxError):
            if self._own_pane:
                self._own_pane.leave()

    def copy(self, text: str) -> bool:
        with suppress(TmuxError):
            if self._tmux:
                self._tmux.copy(text)
                return True
        return False

    @contextmanager
    def enlarged(self) -> Generator[None]:
        """Zooms our pane meanwhile, because a side pane is too narrow to edit in."""
        self._zoom(True)
        yield
        self._zoom(False)

    def _zoom(self, is_on: bool) -> None:
        with suppress(TmuxError):
            if self._own_pane:
                self._own_pane.zoom(is_on)


class TeamSource(SessionSource):
    def __init__(self, ref: SessionRef, watch: TeamWatch) -> None:
        super().__init__("team", None, None, None)
        self._ref, self._watch = ref, watch

    def session(self, shown: SessionRef | None, now: float) -> SessionRef:
        team = self._watch.team
        return team.group.lead.ref if team and team.group.lead.is_alive else shown or self._ref

    def keep_up(self, frame: "Frame", now: float, resized: bool) -> bool:
        if frame.data is None or frame.followed:
            return True
        frame.data.report()  # Refreshes the team, whichever tab shows.
        return self._watch.goes_on(frame.data.team, now)
