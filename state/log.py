"""Two size-capped logs: errors that had no screen to show on, and the calls of `COCKPIT_DEBUG=1`."""

import posix
import time

from ..config import paths
from ..text.clean import summary
from . import files

MAX_BYTES = 64 * 1024  # Of the error log, and of the one before it.
_DEBUG_MAX_BYTES = 1 << 20
_REPEAT_S = 60


def log(source: str, problem: str | BaseException) -> None:
    """Never raises. A render that fails every second is logged once a minute."""
    try:
        path, now = paths.error_log(), time.time()
        message = f"{source}: {summary(_described(problem), 400)}"
        for at, earlier in entries(path, last=10):
            if earlier == message and 0 <= now - at < _REPEAT_S:
                return
        _append(path, f"{int(now)} {message}", MAX_BYTES)
    except (OSError, KeyError):
        pass  # With nowhere to write, `doctor` finds the cause by trying to write.


def log_call(command: str, elapsed_s: float, ending: str) -> None:
    """Never raises."""
    try:
        line = f"{time.time():.3f} [{posix.getpid()}] {elapsed_s * 1000:.1f} ms, {ending}:"
        _append(f"{paths.state_dir()}/debug.log", f"{line} {summary(command, 600)}", _DEBUG_MAX_BYTES)
    except (OSError, KeyError):
        pass


def _append(path: str, line: str, max_bytes: int) -> None:
    data = f"{line}\n".encode()
    if files.size(path) + len(data) > max_bytes:
        posix.rename(path, f"{path}.1")
    files.append(path, data)


def _described(problem: str | BaseException) -> str:
    if isinstance(problem, str | OSError):
        return str(problem)
    place, step = "", problem.__traceback__
    while step:
        place = f" at {step.tb_frame.f_code.co_filename.rpartition('/')[2]}:{step.tb_lineno}"
        step = step.tb_next
    return f"{type(problem).__name__}{place}: {problem}"


def entries(path: str, last: int) -> list[tuple[int, str]]:
    """The last entries as (epoch seconds, message), oldest first."""
    try:
        lines = files.read(path).decode(errors="replace").split("\n")[-last - 1 :]
    except OSError:
        return []
    return [
        (int(at), message) for at, _, message in (line.partition(" ") for line in lines) if at.isdecimal()
    ]
