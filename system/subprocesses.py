"""Runs another program with a deadline, and leaves nothing of it behind."""

import atexit
import os
import selectors
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..state.log import log_call

_running: dict[int, bool] = {}  # By process group: whether it `runs_while_closing`.
_closing = threading.Event()


class Output(NamedTuple):
    code: int
    out: bytes
    err: bytes

    @property
    def problem(self) -> str:
        return self.err.decode(errors="replace")

    @property
    def last_problem(self) -> str:
        """The last line, which in a traceback names the error."""
        return self.problem.strip().rpartition("\n")[2]


def run(
    command: Sequence[str],
    cwd: str | None,
    timeout_s: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    max_bytes: int = 1 << 16,
    runs_while_closing: bool = False,
) -> Output:
    """Raises TimeoutError at the deadline, OSError if it cannot start. Drops output past `max_bytes`."""
    began, ending = time.monotonic(), "not started"
    try:
        with tempfile.TemporaryFile() if stdin else open(os.devnull, "rb") as given:
            if stdin:
                given.write(stdin)
                given.seek(0)
            pipe = subprocess.PIPE
            child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
            )
        with child:
            _running[child.pid], ending = runs_while_closing, "killed"
            try:
                if _closing.is_set() and not runs_while_closing:
                    raise TimeoutError("was stopped")
                out, err = _collect(child, began + timeout_s, max_bytes)
                code = child.wait(max(0.01, began + timeout_s - time.monotonic()))
            finally:
                _running.pop(child.pid, None)
                if child.returncode is None:
                    _kill(child.pid)
        ending = f"exit {code}"
        return Output(code, out, err)
    except subprocess.TimeoutExpired:
        ending = "timed out"
        raise TimeoutError(f"took more than {timeout_s:g} s") from None
    finally:
        # Only these two: the user's own commands may hold anything.
        if os.environ.get("COCKPIT_DEBUG") == "1" and os.path.basename(command[0]) in ("git", "tmux"):
            log_call(shlex.join(command), time.monotonic() - began, ending)


def _collect(child: subprocess.Popen[bytes], deadline: float, max_bytes: int) -> tuple[bytes, bytes]:
    collected = (bytearray(), bytearray())
    with selectors.DefaultSelector() as selector:
        for stream, data in zip((child.stdout, child.stderr), collected, strict=True):
            assert stream
            selector.register(stream, selectors.EVENT_READ, data)
        while selector.get_map():
            if (left_s := deadline - time.monotonic()) <= 0:
                raise subprocess.TimeoutExpired(child.args, 0)
            for key, _ in selector.select(left_s):
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk[: max_bytes - len(key.data)])
                else:
                    selector.unregister(key.fileobj)
    return bytes(collected[0]), bytes(collected[1])


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def kill_all(is_exiting: bool = False) -> None:
    """Stops the programs that threads have started, which would outlive this process."""
    _closing.set()
    for group, runs_while_closing in list(_running.items()):
        if is_exiting or not runs_while_closing:
            _kill(group)


atexit.register(kill_all, is_exiting=True)


def is_closing() -> bool:
    """Whether `kill_all` has been called, which explains why a program has failed."""
    return _closing.is_set()


def dismiss(child: subprocess.Popen[bytes] | None, patience_s: float) -> None:
    """Ends a child that stops when its stdin closes."""
    if child:
        try:
            child.communicate(timeout=patience_s)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
