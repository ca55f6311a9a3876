"""Keeps the marks on windows and the status segment of one tmux server as they should be."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from ..tmux.marks import set_marks
from ..tmux.overview import Overview, read_overview
from ..tmux.segment import set_segment
from ..tmux.server import Tmux, TmuxError
from .alert import Origin
from .threads import in_thread

_LOOKS_S = (0.7, 4.0)  # The longer that no key has been pressed, the rarer.
_RETRY_S = 2.0
_TRIES = 3


class Signs:
    def __init__(self, socket: str) -> None:
        self.overview: Overview | None = None  # One that nobody has taken yet.
        self._socket = socket
        self._thread: threading.Thread | None = None
        self._marks: Mapping[Origin, str] | None = (
            None  # As they were last set. None: a keeper may have left some.
        )
        self._windows: dict[str, str] | None = None
        self._segment: str | None = None
        self._looked_at, self._look_s, self._failures = 0.0, 0.0, 0

    @property
    def is_gone(self) -> bool:
        return self._failures >= _TRIES

    def keep(self, marks: Mapping[Origin, str], segment: str, looks: bool) -> None:
        """Of the marks in one window, the last shows. It `looks` at what the person does, now and then."""
        rested_s = time.monotonic() - self._looked_at
        if (self._thread and self._thread.is_alive()) or (
            self._failures and rested_s < _RETRY_S * self._failures
        ):
            return
        is_due = rested_s >= self._look_s if looks else marks and rested_s >= _LOOKS_S[1]  # A pane can move.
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
                windows = {
                    spot.window: mark for origin, mark in marks.items() if (spot := origin.spot_in(overview))
                }
                if windows != self._windows:
                    self._windows = None
                    set_marks(tmux, windows)
                self._look_s = min(_LOOKS_S[1], max(_LOOKS_S[0], (time.time() - overview.last_key_at) / 10))
                self.overview = overview
                self._marks = marks
                self._windows = windows
                self._looked_at = time.monotonic()
            self._failures = 0
        except TmuxError:
            self._marks = self._segment = self._windows = None
            self._failures, self._looked_at = min(_TRIES, self._failures + 1), time.monotonic()

    def take_down(self) -> None:
        if self._thread:
            self._thread.join()
        with suppress(TmuxError):
            set_segment(Tmux(self._socket), "")
            if self._windows != {}:
                set_marks(Tmux(self._socket), {})
