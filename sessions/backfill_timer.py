"""Runs `backfill` now and then, in a process of its own: a long transcript must not stall an alert."""

import threading
import time
from collections.abc import Iterable

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..system import subprocesses
from ..system.threads import in_thread
from .live.watchers import Watchers
from .spend.today import Today

_TIMEOUT_S = 300
_SETTLES_S = 2.0  # Most dialogs are answered sooner, and a client writes its last rows after its end.


class BackfillTimer:
    def __init__(self, today: Today, share: float) -> None:
        """On average, backfilling takes no more than this `share` of the time."""
        self._today, self._share = today, share
        self._credit_s, self._credited_at = 1.0, time.monotonic()
        self._counted: dict[str, object] = {}  # By session: how its files stood.
        self._wanted_at: float | None = 0.0
        self._thread: threading.Thread | None = None

    def refresh(self, watchers: Watchers, ended: Iterable[str], now: float) -> bool:
        """Returns whether a backfill has just finished."""
        if self._thread:
            self._note(ended, now)
            if self._thread.is_alive():
                return False
            self._thread = None
            self._today.load_accounts(now)
            return True
        unsure = {
            each.id: (each.hooks.offset, files.stamp(each.ref.transcript))
            for each in watchers.by_id.values()
            if not self._today.is_reported(each)
        }
        self._note([*ended, *(name for name in unsure if unsure[name] != self._counted.get(name))], now)
        moment = time.monotonic()
        self._credit_s = min(1.0, self._credit_s + (moment - self._credited_at) * self._share)
        self._credited_at = moment
        if self._wanted_at is not None and abs(now - self._wanted_at) >= _SETTLES_S and self._credit_s > 0:
            self._wanted_at, self._counted = None, dict(unsure)
            given = [*(name for name in watchers.by_id if name not in unsure), *watchers.profiles]
            self._thread = in_thread("today's cost", lambda: self._run(given))
        return False

    def _note(self, changed: Iterable[str], now: float) -> None:
        if self._wanted_at is None and any(changed):
            self._wanted_at = now

    def _run(self, given: list[str]) -> None:
        began = time.monotonic()
        stdin = "".join(f"{each}\0" for each in given).encode(errors="surrogateescape")
        try:
            done = subprocesses.run(paths.module_command("sessions.backfill"), "/", _TIMEOUT_S, stdin=stdin)
            if done.code > 0:
                raise CockpitError(done.last_problem)
        finally:
            self._credit_s -= time.monotonic() - began
