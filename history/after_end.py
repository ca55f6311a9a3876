"""What the keeper runs when sessions have ended. Their ids are the arguments."""

import os
import sys

from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..state.log import log
from .using import with_history

if __name__ == "__main__":
    os.nice(10)
    try:
        with_history(lambda _: None, read_settings(), with_events=True, only=set(sys.argv[1:]))
    except Exception as error:
        log("history", str(error) if isinstance(error, CockpitError) else error)
