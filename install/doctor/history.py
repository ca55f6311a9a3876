"""Names the transcripts in which the history had to skip lines."""

import sqlite3
from collections.abc import Iterator

from ...history.health import skipped_so_far
from ...text.numbers import counted
from .finding import Finding

_NAMED = 10


def check_history() -> Iterator[Finding]:
    try:
        skipped = skipped_so_far()
    except sqlite3.DatabaseError as error:
        yield Finding(
            "history", "warn", f"its index cannot be read: {error}", "`cockpit usage` makes it again."
        )
        return
    for path, count in (skipped or [])[:_NAMED]:
        yield Finding(
            "history", "warn", f"skipped {counted(count, 'broken line')} in {path}" if count else path
        )
    if skipped and len(skipped) > _NAMED:
        yield Finding("history", "warn", f"and lines in {counted(len(skipped) - _NAMED, 'more file')}")
    if skipped == []:
        yield Finding("history", "ok", "no line was skipped")
