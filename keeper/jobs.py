"""Slow work, done beside the keeper's loop so that it delays nothing else."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from ..state.log import log

T = TypeVar("T")


class Job(Generic[T]):
    """One piece of recurring work, never running twice at once."""

    def __init__(self, name: str, done: threading.Event) -> None:
        self.result: T | None = None  # None before the first run, and after one that failed.
        self.took_s = 0.0
        self._name, self._done = name, done
        self._ended = -float("inf")
        self._running = False

    def rested_s(self) -> float:
        """Since its last run ended; negative while it runs."""
        return -1 if self._running else time.monotonic() - self._ended

    def start(self, work: Callable[[], T]) -> None:
        self._running = True
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[], T]) -> None:
        began = time.monotonic()
        try:
            self.result = work()
        except Exception as error:
            self.result = None
            log(self._name, str(error))
        self._ended = time.monotonic()
        self.took_s = self._ended - began
        self._running = False
        self._done.set()
