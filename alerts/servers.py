"""The overviews of several tmux servers."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from ..tmux.overview import Overview, read_overview
from ..tmux.server import TmuxError
from .threads import in_thread

_ANSWERS_WITHIN_S = 0.25


class Servers:
    """Asks them all at once. One that is slow to answer is left out of `overviews`."""

    def __init__(self, sockets: Iterable[str], patience_s: float = _ANSWERS_WITHIN_S) -> None:
        self._found: dict[str, Overview] = {}
        self._threads = {each: in_thread("tmux", partial(self._ask, each)) for each in set(sockets) - {""}}
        deadline = time.monotonic() + patience_s
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))
        self.overviews = dict(self._found)

    def _ask(self, socket: str) -> None:
        with suppress(TmuxError):
            self._found[socket] = read_overview(socket)

    @property
    def sockets(self) -> list[str]:
        return list(self._threads)

    def awaited(self, socket: str) -> Overview | None:
        self._threads[socket].join()
        return self._found.get(socket)
