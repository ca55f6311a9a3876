"""Keeps the Sessions tab's shares of the 5-hour limit. They change only when the limit rises."""

import threading
from collections.abc import Mapping

import msgspec

from ..config import paths
from ..config.errors import CockpitError
from ..state.limits import Limit
from ..system import subprocesses
from ..system.threads import in_thread

_REST_S, _TIMEOUT_S = 5, 300


class LimitShares:
    def __init__(self) -> None:
        self.points: dict[str, float] = {}  # By session.
        self._asked_for: list[tuple[float, float]] = []
        self._asked_at = 0.0
        self._thread: threading.Thread | None = None

    def refresh(self, limits: Mapping[str, Mapping[str, Limit]], now: float) -> bool:
        """Returns whether new shares have come. The history is read by a process of its own."""
        if self._thread:
            self._thread = self._thread if self._thread.is_alive() else None
            return not self._thread
        present = (each.get("five_hour") for each in limits.values())
        wanted = [(each.percent, each.resets_at) for each in present if each and not each.has_reset(now)]
        if wanted != self._asked_for and abs(now - self._asked_at) >= _REST_S:
            self._asked_for, self._asked_at, self._thread = wanted, now, in_thread("limits", self._read)
        return False

    def _read(self) -> None:
        done = subprocesses.run(paths.module_command("history.present_shares"), "/", _TIMEOUT_S)
        if done.code:
            raise CockpitError(done.last_problem)
        self.points = msgspec.json.decode(done.out, type=dict[str, float])
