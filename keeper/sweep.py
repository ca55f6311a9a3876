"""Removes the cache of old sessions, and the drafts of processes that were killed while they wrote."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..config import paths

KEPT_S = 7 * 86400
_DRAFT_S = 3600


def sweep(surely_at: float, now: float) -> None:
    """`surely_at` is a time that has passed even if the clock is wrong."""
    for entry in (*Path(paths.sessions_cache()).glob("*"), *Path(paths.cache_dir()).glob("processes/*")):
        with suppress(OSError):
            if (
                surely_at - entry.stat().st_mtime > KEPT_S
                and not Path(paths.active_dir(), entry.name).exists()
            ):
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
    for folder in (paths.state_dir(), paths.cache_dir()):
        for draft in (each for depth in ("", "*/") for each in Path(folder).glob(f"{depth}*.[0-9]*.tmp")):
            with suppress(OSError):
                if now - draft.stat().st_mtime > _DRAFT_S:
                    draft.unlink()
