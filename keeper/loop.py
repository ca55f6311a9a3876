"""The keeper's round: notice sessions, have their slow facts refreshed, and let go of those that ended."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..alerts.alerter import Alerter
from ..alerts.memory import recall
from ..alerts.situation import Situation
from ..config import paths
from ..config.prices import Prices
from ..config.reader import read_settings
from ..config.settings import Settings
from ..model.clears import Clears
from ..model.tracker import Tracker
from ..state import files, holds, presence
from ..state.client import payload_path
from ..state.log import log
from .archive import Archive
from .city import City
from .commands import Commands
from .repositories import Repositories

if TYPE_CHECKING:
    from ..budget.guard import Guard

TICK_S = 0.25
_IDLE_TICK_S = 0.45
_GUARDED_TICK_S = 0.1  # Each tick of delay can be one more paid call.
_THOROUGH_S = 0.85
LINGER_S = 5.0  # After the last session: long enough for a restart of the client.


class Keeper:
    def __init__(self) -> None:
        memory = recall()
        self._situation = Situation(True, memory.profiles)
        self._alerter = Alerter(self._situation, memory)
        self.trackers = self._situation.fleet.trackers
        self._job_done = threading.Event()
        self._repositories = Repositories(self._job_done)
        self._commands, self._archive = Commands(self._job_done), Archive(self._job_done)
        self._clears = Clears()
        self._guard: Guard | None = None
        self._city = City()
        self._settings = Settings()
        self._settings_stamp: files.Stamp | None = None

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Until the last session that runs our hooks has ended, or `is_wanted` says no."""
        studied_at, needed_at = 0.0, time.monotonic()
        while time.monotonic() - needed_at < LINGER_S:
            thorough = time.monotonic() - studied_at >= _THOROUGH_S
            if thorough:
                if not is_wanted():
                    return
                studied_at = time.monotonic()
            self.round(thorough, time.time())
            is_heard = any(not tracker.registered for tracker in self.trackers.values())
            if is_heard or (self._guard and self._guard.has_sessions):
                needed_at = time.monotonic()
            if self._archive.is_busy:
                needed_at = max(needed_at, time.monotonic() - LINGER_S + 1)
            due_at, tick_s = self._alerter.ringer.due_at, self._tick_s()
            self._job_done.wait(min(tick_s, max(0.01, due_at - time.time())) if due_at else tick_s)

    def close(self) -> None:
        self._alerter.close()
        self._city.close()

    def _tick_s(self) -> float:
        """Waking is most of what an idle keeper costs."""
        if self._guard and self._guard.is_busy:
            return _GUARDED_TICK_S
        return _IDLE_TICK_S if self._situation.fleet.rests else TICK_S

    def round(self, thorough: bool, now: float) -> None:
        answered = self._job_done.is_set()
        self._job_done.clear()
        if thorough:
            self._read_settings()
            self._city.refresh(self._settings)
        news = self._situation.refresh(now, self._settings)
        for tracker in news.ended:
            self._retire(tracker)
        self._archive.refresh([each.known.id for each in news.ended if each.known.transcript], now)
        changed = {*news.studied, *self._keep_guard(now, thorough)}
        for tracker in news.studied:
            self._clears.hand_on(tracker)
            if not tracker.registered:  # It has no pills.
                self._repositories.follow(tracker, tracker in news.reviewed)
        changed.update(self._repositories.refresh(self._settings.git_interval_s))
        if thorough or answered:
            changed.update(self._commands.refresh(self.trackers.values(), self._settings))
        for tracker in changed:
            tracker.save()
        try:
            self._alerter.round(news, self._settings, now)
        except Exception as error:  # The guard must go on.
            log("alerts", error)

    def _read_settings(self) -> None:
        if (stamp := files.stamp(paths.config_file())) != self._settings_stamp:
            self._settings, self._settings_stamp = read_settings(), stamp
        if self._guard and self._guard.prices.fingerprint != Prices(self._settings.prices).fingerprint:
            self._guard = None

    def _keep_guard(self, now: float, thorough: bool) -> list[Tracker]:
        """Returns the sessions whose budget pill has changed. With no orders, no guard is loaded."""
        if not self._guard and (files.stamp(paths.budgets_file()) or (thorough and holds.flag_names())):
            from ..budget.guard import Guard

            self._guard = Guard(Prices(self._settings.prices))
        if guard := self._guard:
            try:
                guard.round([name for name, each in self.trackers.items() if not each.registered], now)
                if thorough:
                    presence.note_guarding()
            except Exception as error:  # The flags stay as they are, and the next round tries again.
                log("budget", error)
            self._guard = None if guard.is_done else guard
        changed: list[Tracker] = []
        for tracker in self.trackers.values() if guard or thorough else ():
            gauge = guard and guard.gauge_of(tracker.id)
            if self._situation.take_gauge(tracker, gauge, thorough, now, self._settings):
                changed.append(tracker)
        return changed

    def _retire(self, tracker: Tracker) -> None:
        self._repositories.forget(tracker)
        self._clears.note_end(tracker)
        if not tracker.registered:
            with suppress(OSError):  # The guard must go on, and `doctor` names the folder.
                files.remove(tracker.mark)
                files.remove(payload_path(tracker.id))
        tracker.slow.ended, tracker.slow.status, tracker.slow.budget = True, "", None
        tracker.save()
