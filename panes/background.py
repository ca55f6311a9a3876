"""Runs slow work in threads, so that a key never waits for git or for Claude Code."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..config.errors import CockpitError
from ..state.log import log

T = TypeVar("T")
_NEVER = object()


@dataclass
class Outcome(Generic[T]):
    value: T | None = None  # The last result, kept while the next is computed.
    error: str = ""
    pending: bool = False
    serial: int = 0  # Rises when the value or the error changes.
    asked: object = _NEVER


class Background:
    def __init__(self, wake: Callable[[], object] | None = None) -> None:
        """Without `wake`, work is done at once, in the caller's thread."""
        self._wake = wake
        self._waiting: list[threading.Thread] = []
        self._outcomes: dict[str, Outcome[Any]] = {}
        self._unpaused = threading.Event()
        self._unpaused.set()

    @property
    def is_at_once(self) -> bool:
        return self._wake is None

    def pause(self) -> None:
        """Pauses `pausable` work until the next `start`. Two busy threads would each run at half speed."""
        self._unpaused.clear()

    def pausable(self, items: Iterable[T]) -> Iterator[T]:
        """Yields the items, and waits while paused. For long loops in Python."""
        for item in items:
            self._unpaused.wait()
            yield item

    def get(self, name: str, signature: object, work: Callable[[T | None], T]) -> Outcome[T]:
        """Runs `work` whenever the signature has changed. `work` is given its own last result."""
        outcome = self._outcomes.setdefault(name, Outcome())
        if outcome.asked != signature and not outcome.pending:
            outcome.asked, outcome.pending = signature, True
            if self._wake:
                self._waiting.append(threading.Thread(target=self._run, args=(outcome, work), daemon=True))
            else:
                self._run(outcome, work)
        return outcome

    def start(self) -> None:
        """Starts the queued work. Call this after painting, which the threads would slow down."""
        self._unpaused.set()
        while self._waiting:
            self._waiting.pop(0).start()

    def _run(self, outcome: Outcome[T], work: Callable[[T | None], T]) -> None:
        value, error = None, ""
        try:
            value = work(outcome.value)
        except (CockpitError, OSError) as problem:
            error = str(problem)
        except Exception as problem:
            log("pane", problem)
            error = f"{type(problem).__name__}: {problem}"
        is_other = value is not outcome.value or error != outcome.error
        outcome.value, outcome.error = value, error
        outcome.serial += is_other
        outcome.pending = False
        if self._wake:
            self._wake()
