"""A `map` over new processes, for macOS, where a forked process cannot safely use SQLite."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from .forks import WorkerKilled


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


@contextmanager
def spawned_map(count: int, most_ahead: int) -> Generator[Callable[..., Iterator[Any]]]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _begin)

    def each(work: Callable[[Any], Any], chunks: Iterable[Any]) -> Iterator[Any]:
        ahead = deque[Future[Any]]()
        for chunk in chunks:
            ahead.append(pool.submit(work, chunk))
            if len(ahead) > most_ahead:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

    try:
        yield each
    except BrokenProcessPool:
        raise WorkerKilled from None
    finally:
        pool.shutdown(cancel_futures=True)
