"""Runs the city's server while a session is live, if the settings ask for it."""

import subprocess
import time

from ..config import paths
from ..config.settings import Settings
from ..state import files
from ..system.subprocesses import dismiss

_AGAIN_S = 60  # The wait before another start, as after a busy port.


class City:
    _child: subprocess.Popen[bytes] | None = None
    _port, _started_at = 0, -float("inf")

    def refresh(self, settings: Settings) -> None:
        port = settings.city_port if settings.city_serve else 0
        if port != self._port:
            self.close()
            self._port, self._started_at = port, -float("inf")
        is_missing = port and (not self._child or self._child.poll() is not None)
        may_retry = time.monotonic() - self._started_at > _AGAIN_S
        if is_missing and may_retry and not files.is_locked(paths.city_lock(port)):
            self.close()
            self._started_at = time.monotonic()
            # The server stops when its stdin closes, and so ends with the keeper, even a killed keeper.
            command = paths.module_command("city", str(port))
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE)

    def close(self) -> None:
        child, self._child = self._child, None
        dismiss(child, 2)
