"""Folds a session's journal into its `HookState`. Nothing here ever waits for a lock."""

import posix

from ..config import paths
from . import files, journal
from .hook_state import HookState
from .log import log

TAIL_BYTES = 32 * 1024  # The most that a reader folds for itself.
STEP_BYTES = 128 * 1024  # The most that one call of `advance` folds.


def hook_state_path(session_id: str) -> str:
    return paths.session_part(session_id, "live.json")


def _saved(session_id: str) -> tuple[HookState, int]:
    """The saved state if it belongs to this journal, else an empty state; and the journal's size."""
    hooks = HookState.load(hook_state_path(session_id))
    _, size, inode = files.stamp(paths.journal(session_id)) or (0, 0, 0)
    if hooks is None or hooks.journal_inode != inode or hooks.offset > size:
        hooks = HookState(journal_inode=inode)
    return hooks, size


def _fold(hooks: HookState, session_id: str, max_bytes: int) -> list[journal.Event]:
    events, hooks.offset = journal.read(session_id, hooks.offset, max_bytes)
    for event in events:
        try:
            hooks.add(event)
        except (TypeError, AttributeError, ValueError) as error:
            log("journal", error)  # One mistyped line must not stop all that follow it.
    return events


def current(session_id: str) -> HookState:
    """The session's present state, at a cost that does not depend on the journal's length.

    Just after the cache was deleted, the state is built from the end of the journal alone.
    """
    hooks, size = _saved(session_id)
    if size > hooks.offset:
        hooks.offset = max(hooks.offset, size - TAIL_BYTES)
        _fold(hooks, session_id, TAIL_BYTES + 1)
    return hooks


def is_far_behind(session_id: str) -> bool:
    """Whether `current` would have to skip some of the journal."""
    hooks, size = _saved(session_id)
    return size - hooks.offset > TAIL_BYTES


def advance(session_id: str) -> bool:
    """Folds some more of the journal and saves the state. Returns whether more is left to fold."""
    lock = files.try_lock(paths.session_part(session_id, "live.lock"))
    if lock is None:
        return False  # Readers fold whatever the lock's holder misses.
    try:
        hooks, size = _saved(session_id)
        start = hooks.offset
        if size > start:
            _fold(hooks, session_id, STEP_BYTES)
            hooks.prune()
            hooks.save(hook_state_path(session_id))
        return size - start > STEP_BYTES
    finally:
        posix.close(lock)


def follow(hooks: HookState, session_id: str, stamp: files.Stamp | None) -> list[journal.Event] | None:
    """Folds new events into a state kept in memory. None if that state no longer fits the journal."""
    if stamp is None or stamp[2] != hooks.journal_inode or not 0 <= stamp[1] - hooks.offset <= STEP_BYTES:
        return None
    events = _fold(hooks, session_id, stamp[1] - hooks.offset + 1)
    hooks.prune()
    return events


def keep(session_id: str, hooks: HookState) -> None:
    """Saves a state that was folded in memory, so that readers need not fold those events again."""
    if hooks.offset and (lock := files.try_lock(paths.session_part(session_id, "live.lock"))) is not None:
        hooks.save(hook_state_path(session_id))
        posix.close(lock)
