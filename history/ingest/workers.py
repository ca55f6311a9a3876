"""Processes that read for the indexer, and end with it however it ends."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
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

    def each(work: Callable[[Any], Any], chunks: Iterable[Any]) -> Iterator[Any]:
        """Unlike `pool.map`, it lets no results pile up when the indexer is the slower."""
        ahead = deque[Future[Any]]()
        for chunk in chunks:
            ahead.append(pool.submit(work, chunk))
            if len(ahead) > 4 * count:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

    try:
        yield each
    except BrokenProcessPool:
        raise OSError("a process that read the transcripts was killed") from None
    finally:
        pool.shutdown(cancel_futures=True)
