"""Wakes the keeper's loop for what should wait for no tick: a link's question, or a session's prompt."""

import os
import threading
from queue import SimpleQueue

from ..config import paths
from ..state import files
from ..system.threads import in_thread


def listen(woken: threading.Event, sessions: SimpleQueue[str]) -> None:
    def wait() -> None:
        files.remove(paths.keeper_bell())
        os.mkfifo(paths.keeper_bell(), 0o600)
        bell = os.open(paths.keeper_bell(), os.O_RDWR)  # For writing too, so that it never reads as ended.
        while rung := os.read(bell, 4096):
            for name in rung.decode("latin-1").replace(".", " ").split():
                sessions.put(name)
            woken.set()

    in_thread("keeper", wait)
