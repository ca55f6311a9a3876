"""Reads a permission dialog from the text of its pane.

Nothing else tells whether a teammate's dialog is still open, or which dialog is in front when several agents
have asked.
"""

import os
import re
import threading
from bisect import bisect_left
from functools import partial

from msgspec import Struct

from ..sessions.live.watcher import Watcher
from ..state.journal import Event
from ..system.threads import in_thread
from ..system.tmux_env import server_of
from ..tmux.server import Tmux, TmuxError

_DIALOG = re.compile(r"❯ \d+\. |esc\s+to\s+cancel", re.IGNORECASE)
_AGAIN_S = 0.45
_DRAWN_WITHIN_S = 5.0
_TELLING = 40  # So many characters of a longer text are enough to know it by.


def dialog_on(screen: list[str]) -> str:
    """The part of a pane in which the client draws a dialog."""
    return re.split("─{8,}", "\n".join(screen))[-1]


def shown_part(target: str, dialog: str) -> tuple[int, bool] | None:
    """How much of a request's command or path the dialog has, and whether that is all. None if too little.

    The client shows only the start or the end of a long text, and only the end of a path.
    """
    text, shown = (re.sub(r"[\s│]", "", each) for each in (target, dialog))
    sizes = range(1, len(text) + 1)
    start = bisect_left(sizes, True, key=lambda size: text[:size] not in shown)
    size = max(start, bisect_left(sizes, True, key=lambda size: text[-size:] not in shown))
    if size < min(_TELLING, len(os.path.basename(text) if text.startswith("/") else text)):
        return None
    return size, size == len(text)


class DialogReading(Struct):
    asked_at: float = 0.0
    is_open: bool = True  # With no pane to read, we trust the hooks, which say that it is open.
    text: str = ""
    at: float = 0.0
    was_open: bool = False
    thread: threading.Thread | None = None

    @property
    def is_reading(self) -> bool:
        return bool(self.thread and self.thread.is_alive())

    @property
    def is_over(self) -> bool:
        is_late = self.was_open or self.at > self.asked_at + _DRAWN_WITHIN_S
        return is_late and not (self.is_open or self.is_reading)

    def read(self, socket: str, pane: str) -> None:
        try:
            screen = Tmux(socket).run(["capture-pane", "-p", "-t", pane])
            self.is_open, self.text = bool(_DIALOG.search("\n".join(screen))), dialog_on(screen)
        except TmuxError:
            self.is_open, self.text = True, ""
        self.was_open |= self.is_open

    def in_front(self, requests: list[Event]) -> Event | None:
        parts = {each: part for each in requests if each.text and (part := shown_part(each.text, self.text))}
        return max(parts, key=parts.__getitem__, default=None)


class Dialogs(Struct):
    _patience_s: float
    _readings: dict[str, DialogReading] = {}

    @property
    def watched(self) -> list[str]:
        return [name for name, dialog in self._readings.items() if not dialog.is_over]

    def forget(self, session_id: str) -> None:
        self._readings.pop(session_id, None)

    def read(self, watcher: Watcher, requests: list[Event], now: float) -> DialogReading:
        socket, pane = server_of(watcher.variable("TMUX"))[0], watcher.variable("TMUX_PANE")
        is_needed = requests if watcher.teammate else len(requests) > 1 and watcher.keeper.status == "waiting"
        if not (is_needed and socket and pane):
            self.forget(watcher.id)
            return DialogReading()
        dialog = self._readings.get(watcher.id)
        if dialog is None or dialog.asked_at != requests[-1].t:
            text = dialog.text if dialog else ""
            dialog = self._readings[watcher.id] = DialogReading(requests[-1].t, False, text)
        again_s = _AGAIN_S if watcher.teammate else 2 * _AGAIN_S
        if not (dialog.is_reading or dialog.is_over) and abs(now - dialog.at) >= again_s:
            dialog.at, dialog.thread = now, in_thread("alerts", partial(dialog.read, socket, pane))
            dialog.thread.join(self._patience_s)
        return dialog
