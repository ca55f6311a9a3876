"""Runs work in a thread whose errors go to the log, and waits for other threads and processes."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator

from ..config.errors import CockpitError
from ..state.log import log
from . import subprocesses


def in_thread(name: str, work: Callable[[], object]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except (CockpitError, OSError) as error:
            if not subprocesses.is_closing():
                log(name, str(error))
        except Exception as error:
            log(name, error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def join_all(threads: Iterable[threading.Thread], patience_s: float) -> None:
    deadline = time.monotonic() + patience_s
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))


def polling(patience_s: float, every_s: float = 0.05) -> Iterator[None]:
    """Yields at once, and again after each pause until the time is up."""
    deadline = time.monotonic() + patience_s
    yield
    while time.monotonic() < deadline:
        time.sleep(every_s)
        yield
