"""What a session hands on to the next session of its process, after a `/clear`."""

from contextlib import suppress

from ...config.errors import CockpitError
from .. import notes
from .watcher import Watcher


class ClearHandover:
    def __init__(self) -> None:
        self._last_of: dict[int, tuple[str, list[str]]] = {}  # By process: a session, and the agents it left.

    def note_end(self, watcher: Watcher) -> None:
        if watcher.pid and watcher.process and watcher.process.is_there() and not watcher.registered:
            self._last_of[watcher.pid] = (watcher.id, watcher.agents_left_running())

    def hand_on(self, watcher: Watcher) -> None:
        """Passes on the running agents and the nickname, if a `/clear` began the watcher's session."""
        if not (watcher.hooks.cleared and watcher.pid in self._last_of):
            return
        earlier, agents = self._last_of.pop(watcher.pid)
        watcher.keeper.inherited_agents = agents or None
        if earlier != watcher.id and (nickname := notes.note_of(earlier).nickname):
            with suppress(OSError, CockpitError):
                notes.set_nickname(watcher.id, nickname)
