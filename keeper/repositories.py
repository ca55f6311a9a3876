"""Decides when git is asked: once for each checkout, however many sessions work in it."""

import threading

from ..model.tracker import Tracker
from ..sources import git
from ..state import files
from ..state.slow import Git
from .jobs import Job

_MIN_REST_S = 0.3
# A slow repository is asked less often: these are multiples of the time that its last answer took.
_REST_AFTER_WRITE = 3
_REST_WHEN_QUIET = 20
_SLOW_S = 0.5
_EARLY_S = 0.5  # We look once a second, and take the look that is nearest to the time.
_LOOK_AGAIN_S = 6  # For a checkout that was made or deleted under a session.


class _Repository:
    def __init__(self, checkout: git.Checkout, done: threading.Event) -> None:
        self.checkout = checkout
        self.job = Job[git.Status]("git", done)
        self.asked_about: object = None

    def refresh(self, wrote_at: float, interval_s: float) -> Git | None:
        job, checkout = self.job, self.checkout
        signs = (wrote_at, files.stamp(f"{checkout.git_dir}/HEAD"), files.stamp(f"{checkout.git_dir}/index"))
        if signs != self.asked_about:
            rest_s = max(_MIN_REST_S, job.took_s * _REST_AFTER_WRITE)
        else:
            rest_s = max(interval_s - _EARLY_S, job.took_s * _REST_WHEN_QUIET if job.took_s > _SLOW_S else 0)
        if job.rested_s() >= rest_s:
            self.asked_about = signs
            job.start(lambda: git.read_status(checkout.root))
        return git.described(checkout, job.result)


class Repositories:
    def __init__(self, done: threading.Event) -> None:
        self._done = done
        self._checkouts: dict[str, git.Checkout | None] = {}  # by folder
        self._looked_at = 0.0
        self._repositories: dict[git.Checkout, _Repository] = {}

    def refresh(self, trackers: list[Tracker], interval_s: float, now: float) -> None:
        """Start what is due, and give each session the latest answer."""
        if abs(now - self._looked_at) > _LOOK_AGAIN_S:
            self._checkouts, self._looked_at = {}, now
        users: dict[git.Checkout, list[Tracker]] = {}
        for tracker in trackers:
            folder = tracker.slow.cwd = tracker.cwd
            if folder not in self._checkouts:
                self._checkouts[folder] = git.find_checkout(folder) if folder.startswith("/") else None
            tracker.slow.git = None
            if checkout := self._checkouts[folder]:
                users.setdefault(checkout, []).append(tracker)
        for checkout, sessions in users.items():
            if checkout not in self._repositories:
                self._repositories[checkout] = _Repository(checkout, self._done)
            described = self._repositories[checkout].refresh(
                max(t.live.wrote_at for t in sessions), interval_s
            )
            for tracker in sessions:
                tracker.slow.git = described
        for checkout, repository in list(self._repositories.items()):
            if checkout not in users and repository.job.rested_s() >= 0:
                del self._repositories[checkout]
