"""Removes what we keep of sessions' changes: with age, and when a session is forgotten."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress

from ..config.errors import CockpitError
from ..config.paths import reviews_dir
from ..state import files
from ..system.listing import names_in
from .copies import KEPT_S, Copies
from .log import log_path
from .review import Review, changing, load_review, redo_copies, remove_review, review_path

MAX_UNDOS, _MAX_REDO_BYTES = 20, 64 << 20


def trim_undos(session_id: str, review: Review, now: float) -> None:
    """Keeps the latest undos that fit, and always the last one, until they are old."""
    folder, kept, size = redo_copies(session_id).folder, set[str](), 0
    undos, review.undos = [each for each in review.undos[-MAX_UNDOS:] if now - each.at < KEPT_S], []
    for undo in reversed(undos):
        names = {side.copy for _, *sides in undo.files for side in sides if side} - kept
        size += sum(files.size(f"{folder}/{name}") for name in names)
        if size > _MAX_REDO_BYTES and review.undos:
            break
        review.undos.insert(0, undo)
        kept |= names
    for name in set(names_in(folder)) - kept:
        files.remove(f"{folder}/{name}")


def remove_old_reviews(surely_at: float, keep_days: int) -> None:
    """`surely_at` is a time that has passed even if the clock is wrong. 0 days is for ever."""
    for name in names_in(reviews_dir()):
        with suppress(OSError, CockpitError):
            if keep_days and surely_at - files.modified_at(review_path(name)) > max(
                KEPT_S, keep_days * 86400
            ):
                remove_review(name)
            elif any(surely_at - undo.at >= KEPT_S for undo in load_review(name).undos):
                with changing(name) as review:
                    trim_undos(name, review, surely_at)


def forget_changes(session_ids: Iterable[str]) -> None:
    """The keeper copies anew what a live session needs, at its next prompt."""
    for session_id in session_ids:
        files.remove(log_path(session_id))
        remove_review(session_id)
    Copies().prune(time.time(), math.inf, spare_s=-math.inf)
