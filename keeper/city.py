"""Has the city served while a session lives, if the settings ask for it."""

import subprocess
import time

from ..config import paths
from ..config.settings import Settings
from ..state import files

_AGAIN_S = 60  # After a busy port, for example.


class City:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._port, self._started_at = 0, -float("inf")

    def refresh(self, settings: Settings) -> None:
        port = settings.city_port if settings.city_serve else 0
        if port != self._port:
            self.close()
            self._port, self._started_at = port, -float("inf")
        is_missing = port and (not self._child or self._child.poll() is not None)
        if (
            is_missing
            and time.monotonic() - self._started_at > _AGAIN_S
            and not files.is_locked(paths.city_lock(port))
        ):
            self.close()
            self._started_at = time.monotonic()
            # It ends with its stdin, and so with us, however we end.
            command = paths.module_command("city", str(port))
            self._child = subprocess.Popen(command, stdin=subprocess.PIPE)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            try:
                child.communicate(timeout=2)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
