"""What a file of the user's holds: its bytes and its mode. As in git, a link holds the path it points to."""

import errno
import io
import os
import stat
from typing import NamedTuple

from ..state import files

MAX_FILE_BYTES = 2 << 20  # A larger file is neither shown nor copied.
PLAIN_MODE = stat.S_IFREG | 0o644


class Content(NamedTuple):
    data: bytes
    mode: int = PLAIN_MODE

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_binary(self) -> bool:
        return b"\0" in self.data[:8000]

    @property
    def is_text(self) -> bool:
        return not (self.is_link or self.is_binary)

    @property
    def line_end(self) -> bytes:
        """What most of its lines end in."""
        return b"\r\n" if 2 * self.data.count(b"\r\n") > self.data.count(b"\n") else b"\n"

    def lines(self) -> list[bytes]:
        """With their ends."""
        return io.BytesIO(self.data).readlines()

    def with_lines(self, lines: list[bytes]) -> "Content":
        """A line that was the last, and is no longer, gets an end."""
        end = self.line_end
        inner = (line if line.endswith(b"\n") else line + end for line in lines[:-1])
        return Content(b"".join([*inner, *lines[-1:]]), self.mode)


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_file(status: os.stat_result | None) -> bool:
    return status is not None and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode))


def read_content(path: str, max_bytes: int = MAX_FILE_BYTES) -> Content | None:
    """None if nothing is there. Raises OSError for a file that is too large, and for a folder."""
    if (status := status_of(path)) is None:
        return None
    if not is_file(status):
        raise OSError(errno.EISDIR, "It is no plain file", path)
    if status.st_size > max_bytes:
        raise OSError(errno.EFBIG, f"It is over {max_bytes >> 20} MB", path)
    if stat.S_ISLNK(status.st_mode):
        return Content(os.fsencode(os.readlink(path)), stat.S_IFLNK)
    return Content(files.read(path), status.st_mode)


def write_content(path: str, content: Content | None) -> None:
    """Replaces the file in one step. A link is replaced, and not followed."""
    if content is None:
        files.remove(path)
        return
    if (
        (status := status_of(path))
        and stat.S_ISREG(status.st_mode)
        and status.st_nlink > 1
        and not content.is_link
    ):
        with open(path, "wb") as file:  # Its other names have to change too.
            file.write(content.data)
        os.chmod(path, stat.S_IMODE(content.mode))
        return
    os.makedirs(folder := os.path.dirname(path), exist_ok=True)
    draft = f"{folder}/.cockpit.{os.getpid()}.tmp"
    try:
        if content.is_link:
            os.symlink(content.data, draft)
        else:
            with open(files.open_private(draft, os.O_WRONLY | os.O_EXCL), "wb") as file:
                file.write(content.data)
                if not os.geteuid():  # Root would otherwise take the file from its owner.
                    owner = status_of(path) or os.stat(folder)
                    os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(content.mode))
        os.replace(draft, path)
    finally:
        files.remove(draft)
