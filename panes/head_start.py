"""Lets git read a branch while the pane is still being imported. Each takes half of the first frame."""

from concurrent.futures import Future
from contextlib import suppress

from ..changes.review import load_review
from ..config.errors import CockpitError
from ..sessions.ref import SessionRef
from ..system.git.changes import Changes, read_changes
from ..system.git.checkout import Checkout, find_checkout
from ..system.threads import in_thread

_begun: dict[tuple[Checkout, str | None], Future[Changes | None]] = {}


def begin_reading(ref: SessionRef, base: str) -> None:
    if not (checkout := find_checkout(ref.project)):
        return
    base = base or load_review(ref.id).base
    answer = _begun[checkout, base] = Future()

    def read() -> None:
        found = None
        try:
            with suppress(CockpitError, OSError):  # The tab then asks again, and shows the error.
                found = read_changes(checkout, None, base)
        finally:
            answer.set_result(found)

    in_thread("pane", read)


def changes_of(checkout: Checkout, before: Changes | None, base: str | None) -> Changes:
    begun = _begun.pop((checkout, base), None)
    _begun.clear()
    return (begun and begun.result()) or read_changes(checkout, before, base)
