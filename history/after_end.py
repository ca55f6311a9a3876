"""What the keeper runs when sessions have ended. Their ids are the arguments."""

import os
import sys
from functools import partial

from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..state.log import log
from .forget import finish
from .using import with_history

if __name__ == "__main__":
    os.nice(10)
    try:
        ended = set(sys.argv[1:])
        with_history(partial(finish, ended=ended), read_settings(), with_events=True, only=ended)
    except Exception as error:
        log("history", str(error) if isinstance(error, CockpitError) else error)
