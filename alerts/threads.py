"""Work that nobody waits for. Its errors go to the log."""

import threading
from collections.abc import Callable

from ..config.errors import CockpitError
from ..sources import programs
from ..state.log import log


def in_thread(name: str, work: Callable[[], object]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except (CockpitError, OSError) as error:
            if not programs.is_closing():
                log(name, str(error))
        except Exception as error:
            log(name, error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
