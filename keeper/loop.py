"""The keeper's round: notice sessions, have their slow facts refreshed, and let go of those that ended."""

import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..config import paths
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.settings import Settings
from ..model.tracker import Tracker, replaced
from ..state import files, holds
from ..state.client import payload_path
from ..state.log import log
from .commands import Commands
from .repositories import Repositories

if TYPE_CHECKING:
    from ..budget.guard import Guard

TICK_S = 0.2
_GUARDED_TICK_S = 0.1  # Each tick of delay can be one more paid call.
STUDY_S = 1.0
_SETTLED_S = 3.0  # For so long after an event, what follows from it can change with time alone.
LINGER_S = 5.0  # After the last session: long enough for a restart of the client.


class Keeper:
    def __init__(self) -> None:
        self.trackers: dict[str, Tracker] = {}
        self._job_done = threading.Event()
        self._repositories = Repositories(self._job_done)
        self._commands = Commands(self._job_done)
        self._active_dir = paths.active_dir()
        self._left_running: dict[int, list[str]] = {}  # By process: the agents of its last session.
        self._news_at = 0.0
        self._guard: Guard | None = None
        self._settings = Settings()
        self._settings_stamp: files.Stamp | None = None

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Until the last session has ended, or `is_wanted` says no."""
        studied_at, needed_at = 0.0, time.monotonic()
        while time.monotonic() - needed_at < LINGER_S:
            thorough = time.monotonic() - studied_at >= self._pace()[1]
            if thorough:
                if not is_wanted():
                    return
                studied_at = time.monotonic()
            self.round(thorough, time.time())
            if self.trackers or (self._guard and self._guard.has_sessions):
                needed_at = time.monotonic()
            self._job_done.wait(self._pace()[0])

    def _pace(self) -> tuple[float, float]:
        """Seconds between glances, and between studies. Waking is most of what an idle keeper costs."""
        if self._guard and self._guard.is_busy:
            return _GUARDED_TICK_S, STUDY_S
        is_idle = all(tracker.slow.status in ("idle", "shell") for tracker in self.trackers.values())
        if not (is_idle and self.trackers and time.monotonic() - self._news_at > _SETTLED_S):
            return TICK_S, STUDY_S
        settings = self._settings
        due_s = min(
            settings.git_interval_s / 2, settings.command_interval_s / 2 if settings.command_run else 4
        )
        return STUDY_S, min(due_s, 4) - TICK_S  # A prompt's own hook says `working`.

    def round(self, thorough: bool, now: float) -> None:
        answered = self._job_done.is_set()
        self._job_done.clear()
        self._adopt()
        changed = [
            tracker for tracker in list(self.trackers.values()) if self._follow(tracker, thorough, now)
        ]
        if thorough:
            self._read_settings()
        if not self._keep_guard(now, thorough) and not changed and not answered:
            return
        trackers = list(self.trackers.values())
        for tracker in {*replaced(trackers), *(tracker for tracker in changed if tracker.has_ended(now))}:
            self._retire(tracker)
        trackers = list(self.trackers.values())
        for tracker in trackers:
            if tracker.live.cleared and tracker.pid in self._left_running:
                tracker.slow.inherited_agents = self._left_running.pop(tracker.pid)
        self._repositories.refresh(trackers, self._settings.git_interval_s, now)
        self._commands.refresh(trackers, self._settings)
        for tracker in trackers:
            tracker.save()

    def _read_settings(self) -> None:
        if (stamp := files.stamp(paths.config_file())) != self._settings_stamp:
            before, self._settings, self._settings_stamp = (
                self._settings,
                read_settings(paths.config_file()),
                stamp,
            )
            self._guard = self._guard if before.prices == self._settings.prices else None

    def _keep_guard(self, now: float, thorough: bool) -> bool:
        """Returns whether a budget pill has changed. With no orders, the guard is not even loaded."""
        if not self._guard and (files.stamp(paths.budgets_file()) or holds.flag_names()):
            from ..budget.guard import Guard

            self._guard = Guard(Prices(self._settings.prices))
        if guard := self._guard:
            try:
                guard.round(self.trackers.keys(), now)
            except Exception as error:  # The flags stay as they are, and the next round tries again.
                log("budget", error)
            self._guard = None if guard.is_done else guard
        changed = False
        for tracker in self.trackers.values():
            before, gauge = tracker.slow.budget, guard and guard.gauge_of(tracker.id)
            # A mere figure can wait for the study: the line is run only once a second.
            is_due = thorough or not (before and gauge) or before.release != gauge.release
            if is_due and (before and vars(before)) != (gauge and vars(gauge)):
                tracker.slow.budget, changed = gauge, True
        return changed

    def _adopt(self) -> None:
        try:
            names = os.listdir(self._active_dir)
        except FileNotFoundError:
            return  # The cache was deleted. The sessions that we know go on.
        for name in names:
            if name not in self.trackers and name == paths.file_name(name):
                self.trackers[name] = Tracker(name)

    def _follow(self, tracker: Tracker, thorough: bool, now: float) -> bool:
        try:
            if is_news := tracker.glance():
                self._news_at = time.monotonic()
            if is_news or thorough:
                tracker.study(now)
                return True
        except Exception as error:  # One session's trouble is not the others'. Its next hook brings it back.
            log("keeper", error)
            self._retire(tracker)
        return False

    def _retire(self, tracker: Tracker) -> None:
        del self.trackers[tracker.id]
        if tracker.pid and (agents := tracker.agents_left_running()):
            self._left_running[tracker.pid] = agents
        files.remove(tracker.mark)
        files.remove(payload_path(tracker.id))
        tracker.slow.ended, tracker.slow.status, tracker.slow.budget = True, "", None
        tracker.save()
