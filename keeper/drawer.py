"""Keeps the drawer running, if the launchers have one."""

import subprocess
import sys

from ..config import paths
from ..state import files
from ..system.subprocesses import dismiss

_RETRY_S = 5


class Drawer:
    def __init__(self) -> None:
        self._launcher = f"{paths.launchers_dir()}/drawer.py"
        self._mark = f"{paths.cache_dir()}/frames/started"
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = 0.0
        self._stamp: object = None

    def refresh(self, now: float) -> None:
        """It is started anew after an install, and when the cache was deleted."""
        stamp = files.stamp(self._launcher)
        is_well = self._process and self._process.poll() is None and files.stamp(self._mark)
        if stamp != self._stamp or not (is_well or abs(now - self._started_at) < _RETRY_S):
            self.close()
            self._stamp, self._started_at = stamp, now
            if stamp:
                files.touch(self._mark)
                command = [sys.executable, "-I", "-S", self._launcher]
                self._process = subprocess.Popen(command, stdin=subprocess.PIPE)

    def close(self) -> None:
        process, self._process = self._process, None
        dismiss(process, 1)
