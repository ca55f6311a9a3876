"""Reads the one JSON object that Claude Code sends, without ever hanging on the pipe."""

import posix
import time

from . import codec

_CHUNK = 1 << 16  # What a pipe holds. A larger buffer would be mapped and unmapped at each read.


class BadInput(Exception):
    """Says what was wrong with stdin, without quoting any of it."""


class Input:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._data, self._size, self._has_ended = max_bytes, bytearray(), 0, False

    @property
    def is_one_line(self) -> bool:
        """Whether a shell's `read` would have got it all, and returned."""
        end = self._data.find(b"\n")
        return self._has_ended if end < 0 else end == self._size - 1

    def _add(self, chunk: bytes) -> bool:
        self._size += len(chunk)
        if self._size <= self._max_bytes:  # The excess is still read, or the client would get a broken pipe.
            self._data += chunk
        return bool(chunk)

    def take_all(self, descriptor: int) -> None:
        """For the start of the input, which somebody else has read."""
        while self._add(posix.read(descriptor, _CHUNK)):
            pass

    def read(self, patience_s: float) -> codec.Json:
        """Returns as soon as the object is whole, even if the pipe stays open."""
        was_blocking = posix.get_blocking(0)
        posix.set_blocking(0, False)  # Spares the import of `select` when the input is already there.
        try:
            return self._read(time.monotonic() + patience_s)
        finally:
            posix.set_blocking(0, was_blocking)

    def _read(self, deadline: float) -> codec.Json:
        data, tried = self._data, 0
        while time.monotonic() < deadline and not self._has_ended:
            try:
                self._has_ended = not self._add(posix.read(0, _CHUNK))
            except BlockingIOError:
                if tried < self._size <= self._max_bytes and data[-64:].rstrip().endswith(b"}"):
                    tried = self._size
                    try:
                        return codec.loads(data)
                    except ValueError:
                        pass  # That brace was not the last.
                import select

                select.select([0], [], [], max(0, deadline - time.monotonic()))
        if self._size > self._max_bytes:
            raise BadInput(f"stdin is larger than {self._max_bytes >> 20} MB")
        if not self._size:
            raise BadInput("stdin is empty")
        try:
            return codec.loads(data)
        except ValueError as error:
            raise BadInput(f"stdin ({self._size} bytes) is cut off or {error}") from None


def read_payload(max_bytes: int, patience_s: float) -> codec.Json:
    return Input(max_bytes).read(patience_s)
