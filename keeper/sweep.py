"""Keeps the cache from growing with every session that there has ever been."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..config import paths

KEPT_S = 7 * 86400


def sweep(now: float) -> None:
    for entry in (*Path(paths.sessions_cache()).glob("*"), *Path(paths.cache_dir()).glob("processes/*")):
        with suppress(OSError):
            if now - entry.stat().st_mtime > KEPT_S and not Path(paths.active_dir(), entry.name).exists():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
