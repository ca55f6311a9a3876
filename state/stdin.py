"""Reads the one JSON object that Claude Code sends, without ever hanging on the pipe."""

import posix
import time

from . import codec

_CHUNK = 1 << 16  # What a pipe holds. A larger buffer would be mapped and unmapped at each read.


class BadInput(Exception):
    """Says what was wrong with stdin, without quoting any of it."""


def read_payload(max_bytes: int, patience_s: float) -> codec.Json:
    """Returns as soon as the object is whole, even if the pipe stays open."""
    was_blocking = posix.get_blocking(0)
    posix.set_blocking(0, False)  # Spares the import of `select` when the input is already there.
    try:
        return _read(max_bytes, time.monotonic() + patience_s)
    finally:
        posix.set_blocking(0, was_blocking)


def _read(max_bytes: int, deadline: float) -> codec.Json:
    data, size, tried = bytearray(), 0, 0
    while time.monotonic() < deadline:
        try:
            chunk = posix.read(0, _CHUNK)
        except BlockingIOError:
            if tried < size <= max_bytes and data[-64:].rstrip().endswith(b"}"):
                tried = size
                try:
                    return codec.loads(data)
                except ValueError:
                    pass  # That brace was not the last.
            import select

            select.select([0], [], [], max(0, deadline - time.monotonic()))
            continue
        if not chunk:
            break
        size += len(chunk)
        if size <= max_bytes:  # The excess is still drained, or its writer would get a broken pipe.
            data += chunk
    if size > max_bytes:
        raise BadInput(f"stdin is larger than {max_bytes >> 20} MB")
    if not size:
        raise BadInput("stdin is empty")
    try:
        return codec.loads(data)
    except ValueError as error:
        raise BadInput(f"stdin ({size} bytes) is cut off or {error}") from None
