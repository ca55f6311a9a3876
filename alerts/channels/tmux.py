"""Keeps each tmux server's window marks and status segment up to date, and asks servers what they show."""

import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial

from msgspec import Struct

from ...system.threads import in_thread, join_all
from ...tmux.marks import set_marks
from ...tmux.overview import Overview, read_overview
from ...tmux.server import Tmux, TmuxError
from ...tmux.status_bar import set_segment
from ..origin import Origin

_POLL_S = (0.7, 4.0)  # The range of the interval, which grows with the time since the last key.
_RETRY_S = 2.0
_TRIES = 3


class ServerMarks(Struct):
    _socket: str
    overview: Overview | None = None  # The latest reading, until the alert service takes it.
    _thread: threading.Thread | None = None
    # As last set. None means unknown: an earlier keeper may have left marks.
    _marks: Mapping[Origin, str] | None = None
    _windows: dict[str, str] | None = None
    _segment: str | None = None
    _polled_at: float = 0.0
    _poll_s: float = 0.0
    _failures: int = 0

    @property
    def is_gone(self) -> bool:
        return self._failures >= _TRIES

    def keep(self, marks: Mapping[Origin, str], segment: str, tracks_focus: bool) -> None:
        """Of several marks in one window, the last shows. `tracks_focus` also polls what the user sees."""
        rested_s = time.monotonic() - self._polled_at
        if (self._thread and self._thread.is_alive()) or rested_s < _RETRY_S * self._failures:
            return
        # Marks are polled too, because a pane can move to another window.
        is_due = rested_s >= self._poll_s if tracks_focus else marks and rested_s >= _POLL_S[1]
        reads = bool(marks != self._marks or is_due)
        if reads or segment != self._segment:
            self._thread = in_thread("tmux", lambda: self._apply(marks, segment, reads))

    def _apply(self, marks: Mapping[Origin, str], segment: str, reads: bool) -> None:
        tmux = Tmux(self._socket)
        try:
            if segment != self._segment:
                set_segment(tmux, segment)
                self._segment = segment
            if reads:
                overview = read_overview(self._socket)
                spots = ((origin.spot_in(overview), mark) for origin, mark in marks.items())
                windows = {spot.window: mark for spot, mark in spots if spot}
                if windows != self._windows:
                    self._windows = None
                    set_marks(tmux, windows)
                self._poll_s = min(_POLL_S[1], max(_POLL_S[0], (time.time() - overview.last_key_at) / 10))
                self.overview, self._marks, self._windows = overview, marks, windows
                self._polled_at = time.monotonic()
            self._failures = 0
        except TmuxError:
            self._marks = self._segment = self._windows = None
            self._failures, self._polled_at = min(_TRIES, self._failures + 1), time.monotonic()

    def take_down(self) -> None:
        if self._thread:
            self._thread.join()
        with suppress(TmuxError):
            set_segment(Tmux(self._socket), "")
            if self._windows != {}:
                set_marks(Tmux(self._socket), {})


_ANSWERS_WITHIN_S = 0.25


class Servers:
    """Asks several tmux servers at once. A server that is slow to answer is left out of `overviews`."""

    def __init__(self, sockets: Iterable[str], patience_s: float = _ANSWERS_WITHIN_S) -> None:
        self.sockets, self._found = set(sockets) - {""}, dict[str, Overview]()
        self._threads = {each: in_thread("tmux", partial(self._ask, each)) for each in self.sockets}
        join_all(self._threads.values(), patience_s)
        self.overviews = dict(self._found)

    def _ask(self, socket: str) -> None:
        with suppress(TmuxError):
            self._found[socket] = read_overview(socket)

    def awaited(self, socket: str) -> Overview | None:
        self._threads[socket].join()
        return self._found.get(socket)
