"""Decides when git is asked: once for each checkout, however many sessions work in it."""

import threading
import time
from collections.abc import Iterable

from ..model.tracker import Tracker
from ..sources import git
from ..sources.checkouts import Checkout, find_checkout
from ..state import files
from ..state.slow import Git
from .jobs import Job

_MIN_REST_S = 0.3
# A slow repository is asked less often: these are multiples of the time that its last answer took.
_REST_AFTER_WRITE = 3
_REST_WHEN_QUIET = 20
_SLOW_S = 0.5
_EARLY_S = 0.3  # We take the round that is nearest to the time.
# In a crowd, repositories take turns: past a burst, git is run once in so long for each session there is.
_BURST, _TURN_S = 20, 0.02


class _Repository:
    def __init__(self, checkout: Checkout, done: threading.Event) -> None:
        self.checkout, self.users = checkout, set[Tracker]()
        self.job = Job[git.Status]("git", done)
        self.described = git.described(checkout, None)
        self.is_stale, self.is_asked = True, False
        self.wrote_at = 0.0
        self._stamps: object = None

    def look(self, wrote_at: float) -> None:
        stamps = [files.stamp(f"{self.checkout.git_dir}/{name}") for name in ("HEAD", "index")]
        self.is_stale |= stamps != self._stamps or wrote_at > self.wrote_at
        self._stamps, self.wrote_at = stamps, max(self.wrote_at, wrote_at)

    def is_due(self, interval_s: float) -> bool:
        job = self.job
        if self.is_stale:
            return job.rested_s() >= max(_MIN_REST_S, job.took_s * _REST_AFTER_WRITE)
        return job.rested_s() >= max(
            interval_s - _EARLY_S, job.took_s * _REST_WHEN_QUIET if job.took_s > _SLOW_S else 0
        )

    def ask(self) -> None:
        self.is_stale, self.is_asked = False, True
        self.job.start(lambda: git.read_status(self.checkout.root))


class Repositories:
    def __init__(self, done: threading.Event) -> None:
        self._done = done
        self._repositories: dict[Checkout, _Repository] = {}
        self._used: dict[Tracker, _Repository] = {}
        self._runs, self._counted_at = float(_BURST), time.monotonic()

    def follow(self, tracker: Tracker, thorough: bool) -> None:
        """A `thorough` look also finds a checkout that was made or deleted under the session."""
        folder, repository = tracker.cwd, self._used.get(tracker)
        if thorough or folder != tracker.slow.cwd:
            self.forget(tracker)
            checkout = find_checkout(folder) if folder.startswith("/") else None
            repository = checkout and (self._repositories.get(checkout) or _Repository(checkout, self._done))
            tracker.slow.cwd, tracker.slow.git = folder, repository and repository.described
            if repository:
                self._used[tracker] = self._repositories[repository.checkout] = repository
                repository.users.add(tracker)
        if repository:
            repository.look(tracker.live.wrote_at)

    def forget(self, tracker: Tracker) -> None:
        if repository := self._used.pop(tracker, None):
            repository.users.discard(tracker)

    def refresh(self, interval_s: float) -> Iterable[Tracker]:
        """Starts what is due. Returns the sessions that have a new answer."""
        answered: list[Tracker] = []
        for repository in list(self._repositories.values()):
            if repository.is_asked and repository.job.rested_s() >= 0:
                before, repository.is_asked = repository.described, False
                repository.described = git.described(repository.checkout, repository.job.result)
                for tracker in repository.users if _fields(before) != _fields(repository.described) else ():
                    tracker.slow.git = repository.described
                    answered.append(tracker)
            if not repository.users and not repository.is_asked:
                del self._repositories[repository.checkout]
        now = time.monotonic()
        earned = (now - self._counted_at) / (_TURN_S * max(1, len(self._used)))
        self._runs, self._counted_at = min(_BURST, self._runs + earned), now
        if self._runs >= 1:
            due = [
                each for each in self._repositories.values() if not each.is_asked and each.is_due(interval_s)
            ]
            # One in which an agent wrote counts as having waited a good deal longer.
            for repository in sorted(
                due, key=lambda each: -each.job.rested_s() * (10 if each.is_stale else 1)
            ):
                # Half of the burst is kept for writes.
                if self._runs >= (
                    1 if repository.is_stale or repository.job.rested_s() > 10 * interval_s else _BURST / 2
                ):
                    self._runs -= 1
                    repository.ask()
        return answered


def _fields(described: Git | None) -> object:
    return described and vars(described)
