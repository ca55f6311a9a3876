"""Updates the accounts of today's sessions whose cost the status line has not fully reported."""

import sys
import time
from collections.abc import Collection, Iterable

from ..config.prices import Prices
from ..config.reader import read_settings
from ..text.times import midnight
from .groups.tracker import GroupTracker
from .ref import live_sessions


def backfill(reported: Collection[str], profiles: Iterable[str]) -> None:
    """Counts all of today's sessions but the `reported` ones."""
    now, tracker = time.time(), GroupTracker(Prices(read_settings().prices))
    for ref in live_sessions(profiles := list(profiles)):
        if ref.id not in reported:
            tracker.include(ref, is_live=True)
    tracker.include_since(midnight(now), profiles, now, but=reported)
    tracker.refresh(now)
    for group in tracker.groups:
        for counter in group.counters:
            if counter.session and group.running:
                counter.save()
            else:
                counter.close()


if __name__ == "__main__":  # Sessions and profiles, each ended by a NUL. A profile holds a path.
    given = sys.stdin.buffer.read().decode(errors="surrogateescape").split("\0")
    backfill(set(given), [each for each in given if "/" in each])
