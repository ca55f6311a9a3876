"""The one way in: takes the lock, brings the index up to date, and mends it if it is damaged."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import closing
from typing import TypeVar

from ..config.errors import CockpitError
from ..config.settings import Settings
from ..state import files
from ..state.log import log
from . import retention
from .index import database
from .index.ledger import folder
from .index.store import Store
from .reading.indexer import Indexer, Progress

T = TypeVar("T")


def _quietly(_reader: str, _done: int, _total: int) -> None:
    pass


def with_history(
    work: Callable[[Store], T],
    settings: Settings,
    with_events: bool = False,
    progress: Progress = _quietly,
    say: Callable[[str], None] = lambda text: log("history", text),
    only: Collection[str] = (),
    with_words: bool = False,
) -> T:
    def attempt() -> T:
        with closing(database.connect()) as db:
            store = Store(db)
            store.follow_ledger()
            # A slip in config.toml must not delete what it was to keep.
            if not any(each.startswith("it ") or "history" in each for each in settings.problems):
                retention.keep_detail_for(db, settings.history_keep_days, time.time())
            Indexer(store, progress, with_words).catch_up(with_events, only)
            retention.remove_old_journals(db)
            done = work(store)
            db.commit()
            return done

    try:
        with open(files.open_private(f"{folder()}/lock", os.O_RDWR), "r+b") as lock:
            try:  # Unlike `flock`, a worker does not inherit it.
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                progress("waiting", 0, 0)
                fcntl.lockf(lock, fcntl.LOCK_EX)
            try:
                return attempt()
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
                say(f"The index was damaged ({error}). It is kept as {database.set_aside()}, and made again.")
                return attempt()
    except BrokenPipeError:  # Of the output.
        raise
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CockpitError(f"the history in {folder()} cannot be updated: {cause}. Nothing is lost") from None
