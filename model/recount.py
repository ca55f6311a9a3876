"""Brings up to date the accounts of today's sessions whose readings do not tell all."""

import sys
import time
from collections.abc import Collection, Iterable

from ..config.prices import Prices
from ..config.reader import read_settings
from ..text.times import midnight
from .census import Census
from .known import live_sessions


def recount(reported: Collection[str], profiles: Iterable[str]) -> None:
    """All but those that are `reported`."""
    now, census = time.time(), Census(Prices(read_settings().prices))
    for known in live_sessions(profiles := list(profiles)):
        if known.id not in reported:
            census.include(known, is_live=True)
    census.include_since(midnight(now), profiles, now, but=reported)
    census.refresh(now)
    for crew in census.crews:
        for meter in crew.meters:
            if meter.session:
                if crew.live:
                    meter.save()
                else:
                    meter.close()


if __name__ == "__main__":  # Sessions and profiles, each ended by a NUL. A profile is a path.
    given = sys.stdin.buffer.read().decode(errors="surrogateescape").split("\0")
    recount(set(given), [each for each in given if each.startswith("/")])
