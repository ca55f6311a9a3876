"""Slow work, done in a thread so that the keeper's loop is not delayed."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from ..system.threads import in_thread

T = TypeVar("T")


class Job(Struct, Generic[T]):
    """One piece of recurring work, never running twice at once."""

    _name: str
    _done: threading.Event
    result: T | None = None  # None before the work first ends, and after a failure.
    took_s: float = 0.0
    _ended: float = -float("inf")
    _running: bool = False

    def rested_s(self) -> float:
        """The time since the work last ended; negative while the work runs."""
        return -1 if self._running else time.monotonic() - self._ended

    def start(self, work: Callable[[], T]) -> None:
        def run() -> None:
            began, result = time.monotonic(), None
            try:
                result = work()
            finally:
                self.result, self._ended = result, time.monotonic()
                self.took_s, self._running = self._ended - began, False
                self._done.set()

        self._running = True
        in_thread(self._name, run)
