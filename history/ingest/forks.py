"""A `map` over forked processes, for Linux. The library's pool would add a tenth to a first reading."""

import fcntl
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any, NoReturn

_TICKET_BYTES = 4  # A ticket is a chunk's number. All workers read one pipe, so a free one gets the next.
_PIPE_BYTES = 1 << 20
Done = tuple[int, Any]  # A chunk's number, and its result or its error.


class WorkerKilled(OSError):
    def __init__(self) -> None:
        super().__init__("a process that read the transcripts was killed")


def _serve(work: Callable[[Any], Any], chunks: Sequence[Any], tickets: int, results: int) -> NoReturn:
    """Ends when the parent does, since that closes both pipes."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with open(results, "wb") as out:
            while ticket := os.read(tickets, _TICKET_BYTES):
                number = int.from_bytes(ticket)
                try:
                    result = work(chunks[number])
                except Exception as error:
                    result = error
                pickle.dump((number, result), out)
                out.flush()
    finally:
        os._exit(0)


def _collect(results: int, done: SimpleQueue[Done | None]) -> None:
    """Runs in a thread, so that a worker goes on while the parent is busy."""
    try:
        with open(results, "rb") as file, suppress(EOFError, pickle.UnpicklingError):
            while True:
                done.put(pickle.load(file))
    finally:
        done.put(None)


def _end(worker: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # Our caller may have set SIGCHLD to be ignored.
        os.kill(worker, signal.SIGKILL)
        os.waitpid(worker, 0)


def forked_map(work: Callable[[Any], Any], chunks: Sequence[Any], count: int, ahead: int) -> Generator[Any]:
    """At most `ahead` results wait to be taken. Closing this ends the workers."""
    with ExitStack() as stack:
        (tickets, to_tickets), pipes = os.pipe(), list[int]()
        for end in (tickets, to_tickets):
            stack.callback(os.close, end)
        for _ in range(count):
            results, to_results = os.pipe()
            pipes.append(results)
            if sys.platform == "linux":
                with suppress(PermissionError):  # The user's pipes are at their limit.
                    fcntl.fcntl(results, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if not (worker := os.fork()):
                for end in (to_tickets, *pipes):
                    os.close(end)
                _serve(work, chunks, tickets, to_results)
            os.close(to_results)
            stack.callback(_end, worker)
        done, early, given = SimpleQueue[Done | None](), dict[int, Any](), 0
        for results in pipes:
            threading.Thread(target=_collect, args=(results, done), daemon=True).start()
        for number in range(len(chunks)):
            while given < min(len(chunks), number + ahead):
                os.write(to_tickets, given.to_bytes(_TICKET_BYTES))
                given += 1
            while number not in early:
                if not (result := done.get()):
                    raise WorkerKilled
                early[result[0]] = result[1]
            if isinstance(result := early.pop(number), Exception):
                raise result
            yield result
