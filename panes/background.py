"""Slow work beside the screen's loop, so that a key never waits for git or for Claude Code."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..config.errors import CockpitError
from ..sources.git import GitError
from ..state.log import log

T = TypeVar("T")
_NEVER = object()


@dataclass
class Outcome(Generic[T]):
    value: T | None = None  # The last one, also while the next is being worked out.
    error: str = ""
    pending: bool = False
    serial: int = 0  # Rises when the value or the error is another.
    asked: object = _NEVER


class Background:
    def __init__(self, wake: Callable[[], object] | None = None) -> None:
        """With nobody to wake, the work is done at once."""
        self._wake = wake
        self._waiting: list[threading.Thread] = []
        self._outcomes: dict[str, Outcome[Any]] = {}
        self._may_go_on = threading.Event()
        self._may_go_on.set()

    def make_way(self) -> None:
        """Until the next `start`. Two threads at once would each run at half the speed."""
        self._may_go_on.clear()

    def politely(self, items: Iterable[T]) -> Iterator[T]:
        """For long work in Python."""
        for item in items:
            self._may_go_on.wait()
            yield item

    def get(self, name: str, signature: object, work: Callable[[T | None], T]) -> Outcome[T]:
        """Does `work`, which is given its last value, whenever the signature has changed."""
        outcome = self._outcomes.setdefault(name, Outcome())
        if outcome.asked != signature and not outcome.pending:
            outcome.asked, outcome.pending = signature, True
            if self._wake:
                self._waiting.append(threading.Thread(target=self._run, args=(outcome, work), daemon=True))
            else:
                self._run(outcome, work)
        return outcome

    def start(self) -> None:
        """Once the frame that asked is painted: a thread would compete with it."""
        self._may_go_on.set()
        while self._waiting:
            self._waiting.pop(0).start()

    def _run(self, outcome: Outcome[T], work: Callable[[T | None], T]) -> None:
        value, error = None, ""
        try:
            value = work(outcome.value)
        except (CockpitError, GitError, OSError) as problem:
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
