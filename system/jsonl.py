"""Follows a file of JSON lines as it grows, and reads any of its lines again by its place."""

import io
import os
import stat
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, TypeVar

import msgspec

T = TypeVar("T")
MAX_LINE_BYTES = 32 << 20
CR_ALONE = "its lines end in CR alone; convert them to LF"
_BUFFER_BYTES = 128 << 10
BATCH_BYTES = 512 << 10
_MARK_BYTES = 256
_WRITING_S = 5  # Half a line is no fault while its writer may still be at it.


# By path: how much of a file is to be seen. A replay shows a transcript through a link, a part at a time.
shown_bytes: dict[str, int] = {}


class LineRef(msgspec.Struct, frozen=True, gc=False):
    """Where a line is. Content is read when it is shown, and never kept."""

    path: str
    offset: int
    size: int

    def read(self) -> bytes:
        """Empty when the file is gone."""
        try:
            with open(self.path, "rb") as file:
                file.seek(self.offset)
                return file.read(self.size)
        except OSError:
            return b""


class Rewritten(Exception):
    """What was read from the file before is no longer in it."""


class Lines:
    def __init__(self, path: str, offset: int = 0, marks: int | None = 0) -> None:
        """It can go on from where an earlier one stood. With no `marks`, it begins at the next whole line."""
        self.path = path
        self.error = ""  # Why it cannot be read.
        self.skipped = 0  # Lines that were too long.
        self._stamp: tuple[int, int] | None = None
        self.offset = offset
        self.marks = marks  # A checksum of the start and the end of what was read.
        self.size = 0
        self.modified_at = 0.0

    @property
    def is_cut(self) -> bool:
        return not self.error and self.size > self.offset and time.time() - self.modified_at > _WRITING_S

    def has_changed(self) -> bool:
        return self._present_stamp() != self._stamp

    def _present_stamp(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.path)
        except (OSError, ValueError):
            return None
        # The ctime also moves when it is made readable.
        return status.st_ctime_ns, shown_bytes.get(self.path, status.st_size)

    def new(self) -> Iterator[tuple[LineRef, bytes]]:
        """The whole lines since the last call. Raises Rewritten if the file was not just added to."""
        return self._read(self._lines)

    def batches(self, most_bytes: float, batch_bytes: int = BATCH_BYTES) -> Iterator[Iterable[bytes]]:
        """The same without their places, which is far quicker. It stops a little past `most_bytes`.

        A batch makes each line as it is asked for, so that the line is still in the processor's cache.
        """

        def read(file: BinaryIO) -> Iterator[Iterable[bytes]]:
            end = self.offset + most_bytes
            while self.offset < end and (
                block := os.pread(file.fileno(), self._shown(batch_bytes), self.offset)
            ):
                if whole := block.rfind(b"\n") + 1:
                    if not self.offset:
                        self._check_endings(block[: block.find(b"\n")])
                    self.offset += whole
                    lines = io.BytesIO(block)
                    del block  # Or the next step would copy it.
                    lines.truncate(whole)  # The rest begins the next block.
                    yield lines
                else:  # A very long line, or the last one.
                    file.seek(self.offset)
                    if not (found := next(self._lines(file), None)):
                        return
                    yield [found[1]]

        return self._read(read)

    def _read(self, read: Callable[[BinaryIO], Iterator[T]]) -> Iterator[T]:
        self._stamp, self.error = self._present_stamp(), ""
        try:
            with open(os.open(self.path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=_BUFFER_BYTES) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    raise OSError(0, "Not a file")
                if self.marks is None:
                    file.seek(max(0, self.offset - 1))
                    self.offset += len(file.readline(MAX_LINE_BYTES)[1:]) if self.offset else 0
                    self.marks = self._present_marks(file)
                if self._present_marks(file) != self.marks:
                    raise Rewritten
                self.size, self.modified_at = shown_bytes.get(self.path, status.st_size), status.st_mtime
                file.seek(self.offset)
                yield from read(file)
                self.marks = self._present_marks(file)
        except FileNotFoundError:
            self.error = "it was deleted" if self.offset else ""
        except (OSError, ValueError) as error:
            self.error = getattr(error, "strerror", None) or str(error)

    def _shown(self, most_bytes: int) -> int:
        """How many of the next bytes may be read."""
        return min(most_bytes, max(0, shown_bytes.get(self.path, self.offset + most_bytes) - self.offset))

    def _check_endings(self, line: bytes) -> None:
        if not self.offset and b"\r" in line and b"}\r{" in line:  # One byte is far quicker to find.
            raise OSError(0, CR_ALONE)

    def _present_marks(self, file: BinaryIO) -> int:
        if not (size := min(self.offset, _MARK_BYTES)):
            return 0
        return zlib.crc32(
            os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, self.offset - size)
        )

    def _lines(self, file: BinaryIO) -> Iterator[tuple[LineRef, bytes]]:
        end = shown_bytes.get(self.path, float("inf"))
        while self.offset < end and (line := file.readline(MAX_LINE_BYTES)):
            self._check_endings(line)
            start, size = self.offset, len(line)
            if line[-1] == 10 or (size < MAX_LINE_BYTES and _is_whole(line)):
                self.offset += size
                yield LineRef(self.path, start, size), line
            elif size < MAX_LINE_BYTES:
                return
            else:
                while (line := file.readline(1 << 20)) and line[-1] != 10:
                    pass
                self.offset = file.tell()
                self.skipped += 1


def _is_whole(line: bytes) -> bool:
    """The last line of a file may lack its newline."""
    try:
        return line.rstrip().endswith(b"}") and bool(msgspec.json.decode(line, type=msgspec.Raw))
    except (msgspec.DecodeError, RecursionError):
        return False
