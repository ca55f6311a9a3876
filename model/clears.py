"""What a session hands on to the one that a `/clear` begins in its process."""

from contextlib import suppress

from ..config.errors import CockpitError
from . import notes
from .tracker import Tracker


class Clears:
    def __init__(self) -> None:
        self._last_of: dict[int, tuple[str, list[str]]] = {}  # By process: a session, and the agents it left.

    def note_end(self, tracker: Tracker) -> None:
        if tracker.pid and tracker.process and tracker.process.is_there() and not tracker.registered:
            self._last_of[tracker.pid] = (tracker.id, tracker.agents_left_running())

    def hand_on(self, tracker: Tracker) -> None:
        """The running agents and the nickname, if a `/clear` began it."""
        if not (tracker.live.cleared and tracker.pid in self._last_of):
            return
        earlier, agents = self._last_of.pop(tracker.pid)
        tracker.slow.inherited_agents = agents or None
        if earlier != tracker.id and (nickname := notes.note_of(earlier).nickname):
            with suppress(OSError, CockpitError):
                notes.set_nickname(tracker.id, nickname)
