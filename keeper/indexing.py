"""Indexes each ended session before Claude Code can delete its transcript, and runs a pending upgrade."""

import threading

from ..config import paths
from ..state import upgrades
from ..system import subprocesses
from .jobs import Job

_LAST_WRITES_S = 2.0
_TIMEOUT_S = 600


class Indexing:
    def __init__(self, done: threading.Event) -> None:
        self._job = Job[object]("history", done)
        self._ended_at: dict[str, float] = {}
        if upgrades.is_due():
            self._job.start(lambda: _run("install.upgrade"))

    @property
    def is_busy(self) -> bool:
        return bool(self._ended_at) or self._job.rested_s() < 0

    def refresh(self, ended: list[str], now: float) -> None:
        self._ended_at |= dict.fromkeys(ended, now)
        due = [name for name, at in self._ended_at.items() if abs(now - at) >= _LAST_WRITES_S]
        if due and self._job.rested_s() >= 0:
            self._ended_at = {name: at for name, at in self._ended_at.items() if name not in due}
            self._job.start(lambda: _run("history.index_ended", *due))


def _run(module: str, *arguments: str) -> None:
    subprocesses.run(paths.module_command(module, *arguments), "/", _TIMEOUT_S)
