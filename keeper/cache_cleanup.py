"""Removes the cached state of old sessions, and temporary files left by processes killed while writing."""

import shutil
from contextlib import suppress
from glob import glob
from pathlib import Path

from ..config import paths
from ..config.reader import fresh_settings

KEPT_S = 7 * 86400
_DRAFT_S = 3600


def sweep(surely_at: float, now: float) -> None:
    """`surely_at` is a time that has passed even if the clock is wrong."""
    for entry in (*Path(paths.sessions_cache()).glob("*"), *Path(paths.cache_dir()).glob("processes/*")):
        with suppress(OSError):
            is_old = surely_at - entry.stat().st_mtime > KEPT_S
            if is_old and not Path(paths.active_dir(), entry.name).exists():
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
    if Path(paths.reviews_dir()).exists():
        from ..changes.cleanup import remove_old_reviews  # The keeper needs nothing else that this loads.

        remove_old_reviews(surely_at, fresh_settings().history_keep_days)
    for folder in (paths.state_dir(), paths.cache_dir()):
        # Unlike `Path.glob`, this passes over a folder that goes meanwhile.
        names = (
            name
            for depth in ("", "*/")
            for name in glob(f"{depth}*.[0-9]*.tmp", root_dir=folder, include_hidden=True)
        )
        for draft in (Path(folder, name) for name in names):
            with suppress(OSError):
                if now - draft.stat().st_mtime > _DRAFT_S:
                    draft.unlink()
