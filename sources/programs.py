"""Runs another program with a deadline, and leaves nothing of it behind."""

import atexit
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

_running: set[int] = set()
_closing = threading.Event()


@dataclass(frozen=True)
class Output:
    code: int
    out: bytes
    err: bytes


def run(
    command: Sequence[str],
    cwd: str,
    timeout_s: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    max_bytes: int = 1 << 16,
) -> Output:
    """Raises TimeoutError at the deadline, OSError if it cannot start. Drops output past `max_bytes`."""
    deadline = time.monotonic() + timeout_s
    with tempfile.TemporaryFile() if stdin else open(os.devnull, "rb") as given:
        if stdin:
            given.write(stdin)
            given.seek(0)
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
        )
    with child:
        _running.add(child.pid)
        try:
            if _closing.is_set():
                raise TimeoutError("was stopped")
            out, err = _collect(child, deadline, max_bytes)
            return Output(child.wait(max(0.01, deadline - time.monotonic())), out, err)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"took more than {timeout_s:g} s") from None
        finally:
            _running.discard(child.pid)
            if child.returncode is None:
                _kill(child.pid)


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


@atexit.register
def kill_all() -> None:
    """A thread's program would outlive this process."""
    _closing.set()
    for group in list(_running):
        _kill(group)


def is_closing() -> bool:
    """Whether what fails now was stopped by `kill_all`."""
    return _closing.is_set()
