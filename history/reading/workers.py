"""Processes that read for the indexer, and end with it however it ends."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


@contextmanager
def parallel_map(count: int) -> Generator[Callable[..., Iterator[Any]]]:
    method = "fork" if sys.platform == "linux" else "spawn"  # Quicker, but not safe on macOS.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _begin)
    try:
        yield pool.map
    except BrokenProcessPool:
        raise OSError("a process that read the transcripts was killed") from None
    finally:
        pool.shutdown(cancel_futures=True)
