"""A `map` over forked processes, for Linux. The library's pool would add a tenth to a first reading."""

import fcntl
import os
import signal
import sys
import threading
from _pickle import UnpicklingError, dump, load  # `pickle` and `queue` take 3 ms to import.
from _queue import SimpleQueue
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

_TICKET_BYTES = 4  # A ticket is a chunk's number. All workers read one pipe, so a free one gets the next.
_PIPE_BYTES = 1 << 20
Done = tuple[int, Any]  # A chunk's number, and its result or its error.


class WorkerKilled(OSError):
    def __init__(self) -> None:
        super().__init__("a process that read the transcripts was killed")


def _outcome(work: Callable[[Any], Any], chunk: Any) -> Any:
    try:
        return work(chunk)
    except Exception as error:
        import traceback  # Slow.

        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return error


def _serve(work: Callable[[Any], Any], chunks: Sequence[Any], tickets: int, results: int) -> None:
    """Ends when the parent does, since that closes both pipes."""
    with open(results, "wb") as out:
        while ticket := os.read(tickets, _TICKET_BYTES):
            number = int.from_bytes(ticket)
            dump((number, _outcome(work, chunks[number])), out)
            out.flush()


def _fork(serve: Callable[[], None], parents_ends: Iterable[int]) -> int:
    """The worker keeps Ctrl-C blocked, and never returns."""
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        if worker := os.fork():
            return worker
        try:
            for end in parents_ends:
                os.close(end)
            serve()
        finally:
            os._exit(0)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _collect(results: int, done: SimpleQueue[Done | None]) -> None:
    """Runs in a thread, so that a worker goes on while the parent is busy."""
    try:
        with open(results, "rb", closefd=False) as file, suppress(EOFError, UnpicklingError):
            while True:
                done.put(load(file))
    finally:
        done.put(None)


def _widen(pipe: int) -> None:
    if sys.platform == "linux":
        with suppress(PermissionError):  # The user's pipes are at their limit.
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)


def _end(workers: list[int]) -> None:
    """They end side by side. Our caller may have set SIGCHLD to be ignored."""
    for worker in workers:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    for worker in workers:
        with suppress(ChildProcessError):
            os.waitpid(worker, 0)


def forked_map(work: Callable[[Any], Any], chunks: Sequence[Any], count: int, ahead: int) -> Generator[Any]:
    """At most `ahead` results wait to be taken. Closing this ends the workers."""
    with ExitStack() as stack, ExitStack() as first:
        (tickets, to_tickets), pipes, workers = os.pipe(), list[int](), list[int]()
        first.callback(_end, workers)
        for end in (tickets, to_tickets):
            stack.callback(os.close, end)
        for _ in range(count):
            results, to_results = os.pipe()
            stack.callback(os.close, results)
            pipes.append(results)
            try:
                _widen(results)
                serve = partial(_serve, work, chunks, tickets, to_results)
                workers.append(_fork(serve, [to_tickets, *pipes]))
            finally:
                os.close(to_results)
        done, early, given = SimpleQueue[Done | None](), dict[int, Any](), 0
        for results in pipes:
            (collector := threading.Thread(target=_collect, args=(results, done), daemon=True)).start()
            stack.callback(collector.join)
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
