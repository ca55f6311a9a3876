"""Reads a dialog off its pane, for what nothing else tells.

That is whether a teammate's is still open, and which one is in front when several agents have asked.
"""

import os
import re
import threading
from dataclasses import dataclass

from ..model.tracker import Tracker
from ..sources.tmux_variable import server_of
from ..state.journal import Event
from ..tmux.server import Tmux, TmuxError

_DIALOG = re.compile(r"❯ \d+\. |esc\s+to\s+cancel", re.IGNORECASE)
_AGAIN_S = 0.45
_DRAWN_WITHIN_S = 5.0


@dataclass
class Look:
    asked_at: float = 0.0
    is_open: bool = True  # With no pane to read, its hooks are all that we have.
    text: str = ""  # Of the dialog, without its spaces and line breaks.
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
            screen = "\n".join(Tmux(socket).run(["capture-pane", "-p", "-t", pane]))
            self.is_open = bool(_DIALOG.search(screen))
            self.text = "".join(re.split("─{8,}", screen)[-1].split())
        except TmuxError:
            self.is_open, self.text = True, ""
        self.was_open |= self.is_open

    def in_front(self, requests: list[Event]) -> Event | None:
        def shown_length(request: Event) -> int:
            text = os.path.basename(request.text) if request.text.startswith("/") else request.text
            words = "".join(text.split())[:80]
            return len(words) if words in self.text else 0

        return max(filter(shown_length, requests), key=shown_length, default=None)


class Dialogs:
    def __init__(self, patience_s: float) -> None:
        self._patience_s, self._looks = patience_s, dict[str, Look]()

    @property
    def watched(self) -> list[str]:
        return [name for name, look in self._looks.items() if not look.is_over]

    def forget(self, session_id: str) -> None:
        self._looks.pop(session_id, None)

    def look(self, tracker: Tracker, requests: list[Event], now: float) -> Look:
        socket, pane = server_of(tracker.variable("TMUX"))[0], tracker.variable("TMUX_PANE")
        is_needed = requests if tracker.teammate else len(requests) > 1 and tracker.slow.status == "waiting"
        if not (is_needed and socket and pane):
            self.forget(tracker.id)
            return Look()
        look = self._looks.get(tracker.id)
        if look is None or look.asked_at != requests[-1].t:
            look = self._looks[tracker.id] = Look(requests[-1].t, False, look.text if look else "")
        again_s = _AGAIN_S if tracker.teammate else 2 * _AGAIN_S
        if not (look.is_reading or look.is_over) and abs(now - look.at) >= again_s:
            look.at, look.thread = now, threading.Thread(target=look.read, args=(socket, pane), daemon=True)
            look.thread.start()
            look.thread.join(self._patience_s)
        return look
