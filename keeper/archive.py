"""Has each session that ends taken into the history, before Claude Code can delete it, and an upgrade run."""

import threading

from ..config import paths
from ..sources import programs
from ..state import upgrades
from .jobs import Job

_LAST_WORDS_S = 2.0
_TIMEOUT_S = 600


class Archive:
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
        due = [name for name, at in self._ended_at.items() if abs(now - at) >= _LAST_WORDS_S]
        if due and self._job.rested_s() >= 0:
            self._ended_at = {name: at for name, at in self._ended_at.items() if name not in due}
            self._job.start(lambda: _run("history.after_end", *due))


def _run(module: str, *arguments: str) -> None:
    try:
        programs.run(paths.module_command(module, *arguments), "/", _TIMEOUT_S)
    except OSError:
        if not programs.is_closing():
            raise
