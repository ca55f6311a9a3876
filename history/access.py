"""The one way in: takes the lock, brings the index up to date, and mends it if it is damaged."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import closing
from typing import TypeVar

import msgspec

from ..config.errors import CockpitError
from ..config.settings import Settings
from ..state import files
from ..state.log import log
from .index import database
from .index.ledger import folder
from .index.store import Store
from .ingest.indexer import Indexer, Progress
from .retention import Retention

T = TypeVar("T")


def _quietly(_reader: str, _done: int, _total: int) -> None:
    pass


def _log(text: str) -> None:
    log("history", text)


def _opened(db: sqlite3.Connection) -> Store:
    store = Store(db)
    store.follow_files()
    if store.lacks_texts:
        from .upgrade import upgrade

        upgrade(store)
    return store


def open_history() -> None:
    """Upgrades the history, and reads nothing new."""
    _with_lock(_opened, _quietly, _log)


def with_history(
    work: Callable[[Store], T],
    settings: Settings,
    with_events: bool = False,
    progress: Progress = _quietly,
    say: Callable[[str], None] = _log,
    only: Collection[str] = (),
    with_words: bool = False,
) -> T:
    def update_and_work(db: sqlite3.Connection) -> T:
        store = _opened(db)
        retention = Retention(store, settings.history_keep_days, time.time())
        # A mistake in config.toml must not delete the text that the user meant to keep.
        is_sure = not any(each.startswith("it ") or "history" in each for each in settings.problems)
        if is_sure:
            retention.limit_reading()
        Indexer(store, progress, with_words).catch_up(with_events, only)
        if is_sure:
            retention.erase()
        done = work(store)
        db.commit()
        return done

    return _with_lock(update_and_work, progress, say)


def _with_lock(work: Callable[[sqlite3.Connection], T], progress: Progress, say: Callable[[str], None]) -> T:
    def attempt() -> T:
        with closing(database.connect()) as db:
            return work(db)

    try:
        with open(files.open_private(f"{folder()}/lock", os.O_RDWR), "r+b") as lock:
            try:  # A worker would inherit a lock by `flock`, but not this lock.
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                progress("waiting", 0, 0)
                fcntl.lockf(lock, fcntl.LOCK_EX)
            try:
                return attempt()
            except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
                if isinstance(error, sqlite3.DatabaseError) and not database.is_damage(error):
                    raise
                say(f"The index was damaged ({error}). It is kept as {database.set_aside()}, and made again.")
                return attempt()
    except BrokenPipeError:  # The reader of our output has gone, which is no fault of the history.
        raise
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CockpitError(f"the history in {folder()} cannot be updated: {cause}. Nothing is lost") from None
