"""Keeps the live part in step with the journal. Nobody here ever waits for a lock."""

import posix

from ..config import paths
from . import files, journal
from .live import Live
from .log import log

TAIL_BYTES = 32 * 1024  # The most that a reader folds for itself.
STEP_BYTES = 128 * 1024  # The most that one call of `advance` folds.


def _saved(session_id: str) -> tuple[Live, int]:
    """The live part if it fits the journal, else an empty one; and the journal's size."""
    live = Live.load(paths.session_part(session_id, "live.json"))
    _, size, inode = files.stamp(paths.journal(session_id)) or (0, 0, 0)
    if live is None or live.journal_inode != inode or live.offset > size:
        live = Live(journal_inode=inode)
    return live, size


def _fold(live: Live, session_id: str, max_bytes: int) -> list[journal.Event]:
    events, live.offset = journal.read(session_id, live.offset, max_bytes)
    for event in events:
        try:
            live.add(event)
        except (TypeError, AttributeError, ValueError) as error:
            log("journal", error)  # One mistyped line must not stop all that follow it.
    return events


def current(session_id: str) -> Live:
    """The session now, at a cost that does not depend on its length.

    Just after the cache was deleted, that means from the journal's end alone.
    """
    live, size = _saved(session_id)
    if size > live.offset:
        live.offset = max(live.offset, size - TAIL_BYTES)
        _fold(live, session_id, TAIL_BYTES + 1)
    return live


def is_far_behind(session_id: str) -> bool:
    """Whether `current` would have to skip some of the journal."""
    live, size = _saved(session_id)
    return size - live.offset > TAIL_BYTES


def advance(session_id: str) -> bool:
    """Fold some more of the journal and save it. Returns whether the caller should come again."""
    lock = files.try_lock(paths.session_part(session_id, "live.lock"))
    if lock is None:
        return False  # Readers fold what its holder misses.
    try:
        live, size = _saved(session_id)
        start = live.offset
        if size > start:
            _fold(live, session_id, STEP_BYTES)
            live.prune()
            live.save(paths.session_part(session_id, "live.json"))
        return size - start > STEP_BYTES
    finally:
        posix.close(lock)


def follow(live: Live, session_id: str, stamp: files.Stamp | None) -> list[journal.Event] | None:
    """Folds what is new into a part that is kept in memory. None if that no longer fits the journal."""
    if stamp is None or stamp[2] != live.journal_inode or not 0 <= stamp[1] - live.offset <= STEP_BYTES:
        return None
    events = _fold(live, session_id, stamp[1] - live.offset + 1)
    live.prune()
    return events


def keep(session_id: str, live: Live) -> None:
    """Saves a part that was folded in memory, so that readers need not fold it again."""
    if live.offset and (lock := files.try_lock(paths.session_part(session_id, "live.lock"))) is not None:
        live.save(paths.session_part(session_id, "live.json"))
        posix.close(lock)
