"""Each session's points of the present 5-hour limit. As a program, it prints them as JSON."""

import os
import sys
import time

import msgspec

from ..config.prices import Prices
from ..config.reader import fresh_settings
from .access import with_history
from .index.store import Store
from .queries.filters import Scope
from .queries.limits import limit_shares


def present_shares() -> dict[str, float]:
    settings = fresh_settings()

    def work(store: Store) -> dict[str, float]:
        found = limit_shares(store.db, Scope(), Prices(settings.prices), time.time(), ["five_hour"])
        return {name: share.points for each in found for name, share in each.by_session.items()}

    return with_history(work, settings)


if __name__ == "__main__":
    os.nice(10)
    sys.stdout.buffer.write(msgspec.json.encode(present_shares()))
