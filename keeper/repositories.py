"""Decides when a project is looked at: once for each checkout, however many sessions work in it."""

import os
import threading
import time
from collections.abc import Iterable
from functools import partial

from ..changes.conflicts import Worktree
from ..changes.copies import SPARE_S, Copies
from ..changes.scan import MAX_FILES, Scan, Scanner, can_watch
from ..changes.tracker import HOOKS_COME_S, Project, Tracker
from ..config.settings import Settings
from ..sessions.live.watcher import Watcher
from ..state import files
from ..state.log import log
from ..system.git import command
from ..system.git.checkout import Checkout, find_checkout
from ..text.folders import is_in
from .jobs import Job

_MIN_REST_S = 0.3
# A slow repository is asked less often: these are multiples of the time that git last took there.
_REST_AFTER_WRITE = 3
_REST_WHEN_QUIET = 20
_SLOW_S = 0.5
_EARLY_S = 0.3  # git may run this much early, so that it runs in the round nearest to its time.
# With many sessions, repositories take turns: after a burst, git runs once per `_TURN_S` × sessions.
_BURST, _TURN_S = 20, 0.02


class _Repository(Project):
    """A checkout, or the folder of a project that has no git."""

    def __init__(self, root: str, checkout: Checkout | None, copies: Copies, done: threading.Event) -> None:
        super().__init__(root)
        self.checkout, self.users = checkout, set[Watcher]()
        self.job = Job[tuple[command.Status | None, Scan]]("git", done)
        self.described = checkout and command.described(checkout, None)
        self.worktree: Worktree | None = None
        self.is_asked = self.is_prompted = False
        self._wrote_at = self._prompted_at = 0.0
        self._stamps: object = None
        self._scanner = Scanner(root, copies) if can_watch(root) else None

    def note_changes(self, watcher: Watcher) -> None:
        """A prompt is the last moment to see what the user has changed before the agent does."""
        names = ("HEAD", "index") if self.checkout else ()
        stamps = [files.stamp(f"{self.checkout and self.checkout.git_dir}/{name}") for name in names]
        wrote_at, prompt = watcher.hooks.wrote_at, watcher.open_calls.prompt
        if prompt and prompt.t > self._prompted_at:
            self._prompted_at, self.is_prompted = prompt.t, True
        self.is_stale |= stamps != self._stamps or wrote_at > self._wrote_at or self.is_prompted
        self._stamps, self._wrote_at = stamps, max(self._wrote_at, wrote_at)

    def is_due(self, interval_s: float) -> bool:
        job = self.job
        if self.is_stale:
            return self.is_prompted or job.rested_s() >= max(_MIN_REST_S, job.took_s * _REST_AFTER_WRITE)
        slow_rest_s = job.took_s * _REST_WHEN_QUIET if job.took_s > _SLOW_S else 0
        is_wanted = self.checkout or not all(each.is_idle for each in self.users)
        return bool(is_wanted) and job.rested_s() >= max(interval_s - _EARLY_S, slow_rest_s)

    def ask(self, max_bytes: int) -> None:
        self.job.start(partial(self._look, max_bytes, self.is_prompted))
        self.is_stale = self.is_prompted = self.is_urgent = False
        self.is_asked = True

    def _look(self, max_bytes: int, is_prompted: bool) -> tuple[command.Status | None, Scan]:
        began_at = time.time()
        status = command.read_status(self.root) if self.checkout else None
        if self._scanner:
            try:
                return status, self._scanner.scan(status, began_at, max_bytes, is_prompted)
            except (command.GitError, OSError):  # Such as a commit that is gone. The next scan begins anew.
                self._scanner.reset()
                return status, Scan(began_at, began_at, is_blind=bool(status))
        return status, Scan(began_at, began_at)


class Repositories:
    def __init__(self, tracker: Tracker, done: threading.Event) -> None:
        self._tracker, self._done, self._copies = tracker, done, Copies()
        self._repositories: dict[Checkout | str, _Repository] = {}
        self._used: dict[Watcher, _Repository] = {}
        self._runs, self._counted_at = float(_BURST), time.monotonic()
        self._pruning = Job[int]("copies", done)
        self.version = 0  # Rises when a file has changed in any of them.

    @property
    def worktrees(self) -> list[Worktree]:
        return [each.worktree for each in self._repositories.values() if each.worktree and each.users]

    def follow(self, watcher: Watcher, thorough: bool) -> None:
        """With `thorough`, also notices a checkout that was created or deleted in the session's folder."""
        folder, repository = watcher.cwd, self._used.get(watcher)
        if thorough or folder != watcher.keeper.cwd:
            self._leave(watcher)
            repository = self._repository_of(watcher) if folder.startswith("/") else None
            watcher.keeper.cwd, watcher.keeper.git = folder, repository and repository.described
            if repository:
                self._used[watcher] = repository
                repository.users.add(watcher)
        if repository:
            repository.note_changes(watcher)
        self._take_calls(watcher)

    def _take_calls(self, watcher: Watcher) -> None:
        self._tracker.take_calls(watcher, self._used.get(watcher), self._repositories.values())

    def _repository_of(self, watcher: Watcher) -> _Repository | None:
        checkout, project = find_checkout(watcher.cwd), watcher.ref.project
        is_inside = project.startswith("/") and is_in(watcher.cwd, project)
        root = checkout.root if checkout else os.path.realpath(project if is_inside else watcher.cwd)
        if (key := checkout or root) not in self._repositories and (checkout or can_watch(root)):
            self._repositories[key] = _Repository(root, checkout, self._copies, self._done)
        return self._repositories.get(key)

    def _leave(self, watcher: Watcher) -> None:
        if repository := self._used.pop(watcher, None):
            repository.users.discard(watcher)

    def forget(self, watcher: Watcher) -> None:
        if watcher in self._used:
            self._take_calls(watcher)
        self._leave(watcher)
        self._tracker.forget(watcher)

    def refresh(self, settings: Settings) -> Iterable[Watcher]:
        """Looks where it is due. Returns the sessions whose git status has changed."""
        answered, now = list[Watcher](), time.monotonic()
        for key, repository in list(self._repositories.items()):
            if repository.is_asked and repository.job.rested_s() >= 0:
                answered += self._take_answer(repository, now)
            while repository.scans and repository.scans[0][0] <= now:
                due = repository.scans.pop(0)
                try:
                    if self._tracker.awaits_hooks(due[1], repository.users):
                        repository.scans.insert(0, due)
                        break
                    self._tracker.match(repository, due[1], repository.users)
                except Exception as error:  # The guard must go on.
                    log("changes", error)
            has_work = repository.is_asked or repository.scans or (repository.writers and repository.is_stale)
            if not repository.users and not has_work:
                del self._repositories[key]
        self._ask(settings, now)
        self._prune(settings.changes_keep_mb << 20)
        return answered

    def _take_answer(self, repository: _Repository, now: float) -> Iterable[Watcher]:
        before, checkout, repository.is_asked = repository.described, repository.checkout, False
        status, scan = repository.job.result or (None, None)
        if scan:
            self.version += bool(scan.changes)
            repository.scans.append((now + HOOKS_COME_S * bool(scan.changes), scan))
        if not checkout:
            return ()
        repository.described = command.described(checkout, status)
        repository.worktree = status and Worktree(
            checkout, status.commit, frozenset(status.changed[:MAX_FILES])
        )
        if (before and vars(before)) == (repository.described and vars(repository.described)):
            return ()
        for watcher in repository.users:
            watcher.keeper.git = repository.described
        return repository.users

    def _ask(self, settings: Settings, now: float) -> None:
        earned, interval_s = (
            (now - self._counted_at) / (_TURN_S * max(1, len(self._used))),
            settings.git_interval_s,
        )
        self._runs, self._counted_at = min(_BURST, self._runs + earned), now
        idle = (each for each in self._repositories.values() if not each.is_asked)
        due = [each for each in idle if (self._runs >= 1 or each.is_urgent) and each.is_due(interval_s)]
        # A repository that an agent wrote in counts as having waited ten times as long.
        due.sort(key=lambda each: -each.job.rested_s() * (10 if each.is_stale else 1))
        for repository in due:
            is_wanted = repository.is_stale or repository.job.rested_s() > 10 * interval_s
            # Half of the burst is kept for writes. A collision does not wait for its turn.
            if repository.is_urgent or self._runs >= (1 if is_wanted else _BURST / 2):
                self._runs = max(0, self._runs - 1)
                repository.ask(settings.changes_keep_mb << 20)

    def _prune(self, max_bytes: int) -> None:
        job = self._pruning
        is_full = (job.result or 0) + self._copies.added_bytes > max_bytes
        if job.rested_s() >= (0 if is_full else SPARE_S / 4):
            job.start(partial(self._copies.prune, time.time(), max_bytes * 0.9))

    def close(self, settings: Settings) -> None:
        """Only the copies that a session's change refers to stay."""
        self._copies.prune(time.time(), settings.changes_keep_mb << 20, spare_s=0)
