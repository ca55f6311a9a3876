"""The keeper's loop: notice sessions, refresh their cached state, and drop the sessions that ended."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ..alerts.sent_log import load_sent_log
from ..alerts.service import AlertService
from ..alerts.session_status import SessionStatuses
from ..changes.tracker import Tracker
from ..config import paths
from ..config.prices import Prices
from ..config.reader import fresh_settings
from ..config.settings import Settings
from ..sessions.live.clear_handover import ClearHandover
from ..sessions.live.watcher import Watcher
from ..state import clock, files, holds, presence
from ..state.keeper_state import overlaps_mark
from ..state.log import log
from ..state.statusline_state import payload_path
from . import bell
from .cache_cleanup import sweep
from .city import City
from .commands import Commands
from .drawer import Drawer
from .indexing import Indexing
from .layouts import Layouts
from .overlaps import Overlaps
from .repositories import Repositories

if TYPE_CHECKING:
    from ..guard.guard import Guard

TICK_S = 0.25
_IDLE_TICK_S = 0.45
_CROWD = 50  # With so many sessions a round is dear, and they come as seldom as when all are idle.
_GUARDED_TICK_S = 0.1  # Each tick of delay can cost one more request.
_THOROUGH_S = 0.85
_SWEEP_S = 86400
LINGER_S = 5.0  # The keeper outlasts the last session by enough for a restart of the client.


class Keeper:
    def __init__(self) -> None:
        sent_log = load_sent_log()
        self._statuses = SessionStatuses(True, sent_log.profiles)
        self._alerts = AlertService(self._statuses, sent_log)
        self.watchers = self._statuses.watchers.by_id
        self._job_done = threading.Event()
        tracker = Tracker()
        self._repositories = Repositories(tracker, self._job_done)
        self._overlaps = Overlaps(self.watchers, tracker.claimants, self._statuses.lead_of, self._job_done)
        self._prompted = SimpleQueue[str]()
        self._commands, self._indexing = Commands(self._job_done), Indexing(self._job_done)
        self._clears, self._layouts = ClearHandover(), Layouts()
        self._guard: Guard | None = None
        self._city, self._drawer = City(), Drawer()
        self._settings, self._swept_at = Settings(), -math.inf

    def run(self, is_wanted: Callable[[], bool]) -> None:
        """Loops until the last session that runs our hooks has ended, or `is_wanted` returns False."""
        studied_at, needed_at = 0.0, time.monotonic()
        bell.listen(self._job_done, self._prompted)
        while time.monotonic() - needed_at < LINGER_S:
            thorough = time.monotonic() - studied_at >= _THOROUGH_S
            if thorough:
                if not is_wanted():
                    return
                with suppress(OSError):  # Without it, each render starts Python.
                    self._drawer.refresh(time.time())
                studied_at = time.monotonic()
            self.round(thorough, time.time())
            runs_hooks = any(not watcher.registered for watcher in self.watchers.values())
            if runs_hooks or (self._guard and self._guard.has_sessions):
                needed_at = time.monotonic()
            if self._indexing.is_busy:
                needed_at = max(needed_at, time.monotonic() - LINGER_S + 1)
            due_at, tick_s = self._alerts.scheduler.due_at, self._tick_s()
            self._job_done.wait(min(tick_s, max(0.01, due_at - time.time())) if due_at else tick_s)

    def close(self) -> None:
        self._alerts.close()
        self._city.close()
        self._drawer.close()
        self._repositories.close(self._settings)

    def _tick_s(self) -> float:
        """The time to sleep. Waking is most of what an idle keeper costs."""
        if self._guard and self._guard.is_busy:
            return _GUARDED_TICK_S
        return _IDLE_TICK_S if len(self.watchers) >= _CROWD or self._statuses.watchers.rests else TICK_S

    def round(self, thorough: bool, now: float) -> None:
        answered = self._job_done.is_set()
        self._job_done.clear()
        if thorough:
            self._settings = fresh_settings()
            if self._guard and self._guard.prices.fingerprint != Prices(self._settings.prices).fingerprint:
                self._guard = None
            self._city.refresh(self._settings)
            if abs(now - self._swept_at) > _SWEEP_S:
                self._swept_at = now
                sweep(clock.note_reading(now)[0], now)
        while not self._prompted.empty():
            self._statuses.watchers.wake(self._prompted.get())
        news = self._statuses.refresh(now, self._settings)
        for watcher in news.ended:
            self._retire(watcher)
        self._indexing.refresh([each.ref.id for each in news.ended if each.ref.transcript], now)
        changed = {*news.studied, *self._run_guard(now, thorough)}
        for watcher in news.studied:
            self._clears.hand_on(watcher)
            if not watcher.registered:  # A session known only from the registry has no pills.
                self._repositories.follow(watcher, watcher in news.reviewed)
        changed.update(self._repositories.refresh(self._settings))
        if thorough or answered:
            changed.update(self._commands.refresh(self.watchers.values(), self._settings))
        if thorough:
            self._layouts.refresh(self.watchers.values(), now)
            self._overlaps.compare(self._repositories.worktrees, self._repositories.version)
        for watcher in (overlapping := self._overlaps.refresh(thorough, now)):
            self._statuses.update(watcher, now, self._settings)
        for watcher in changed.union(overlapping):
            watcher.save()
        if overlapping:
            with suppress(OSError):
                files.replace(overlaps_mark(), b"")
        try:
            self._alerts.round(news, self._settings, now)
        except Exception as error:  # The guard must go on.
            log("alerts", error)

    def _run_guard(self, now: float, thorough: bool) -> list[Watcher]:
        """Returns the sessions whose budget pill has changed. With no rules, the guard is not loaded."""
        if not self._guard and (files.stamp(paths.budgets_file()) or (thorough and holds.flag_names())):
            from ..guard.guard import Guard

            self._guard = Guard(Prices(self._settings.prices))
        if guard := self._guard:
            try:
                guard.round([name for name, each in self.watchers.items() if not each.registered], now)
                if thorough:
                    presence.note_guarding()
            except Exception as error:  # The gate's flags stay as they are, and the next round retries.
                log("budget", error)
            self._guard = None if guard.is_done else guard
        take = partial(self._statuses.take_gauge, thorough=thorough, now=now, settings=self._settings)
        watchers = self.watchers.values() if guard or thorough else ()
        return [each for each in watchers if take(each, guard and guard.gauge_of(each.id))]

    def _retire(self, watcher: Watcher) -> None:
        self._repositories.forget(watcher)
        self._clears.note_end(watcher)
        if not watcher.registered:
            with suppress(OSError):  # The guard must go on; `doctor` reports a folder that is not writable.
                files.remove(watcher.mark)
                files.remove(payload_path(watcher.id))
        watcher.keeper.ended, watcher.keeper.status, watcher.keeper.budget = True, "", None
        watcher.keeper.collisions, watcher.keeper.conflicts = [], []
        watcher.save()
