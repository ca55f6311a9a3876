"""What the keeper runs when sessions have ended. Their ids are the arguments."""

import os
import sys
from functools import partial

from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..state.log import log
from .access import with_history
from .commits import settle
from .forget import finish
from .index.store import Store


def _after_reading(ended: set[str], store: Store) -> None:
    finish(store, ended)
    settle(store)


if __name__ == "__main__":
    os.nice(10)
    try:
        ended = set(sys.argv[1:])
        with_history(partial(_after_reading, ended), read_settings(), with_events=True, only=ended)
    except Exception as error:
        log("history", str(error) if isinstance(error, CockpitError) else error)
