"""Where a client's link listens for letters. Each is one line of JSON on a named pipe: see hooks/inbox.ts."""

import posix

from . import codec, files
from .steps import INBOX, link_path


def has_inbox(pid: int) -> bool:
    return bool(files.stamp(link_path(pid) + INBOX))


def open_inbox(pid: int) -> int | None:
    """A descriptor to write to, which never blocks. None if no link listens."""
    try:
        return posix.open(link_path(pid) + INBOX, posix.O_WRONLY | posix.O_NONBLOCK)
    except OSError:
        return None


def _tell(pid: int, letter: codec.Json) -> bool:
    """For a letter that gets no reply. Returns whether it went."""
    if (inbox := open_inbox(pid)) is None:
        return False
    data = b"\n" + codec.dumps(letter) + b"\n"
    try:
        posix.lockf(inbox, posix.F_TLOCK, 0)  # Or this could land in the middle of a long letter.
        return posix.write(inbox, data) == len(data)
    except OSError:
        return False
    finally:
        posix.close(inbox)


def tell_of_rules(pid: int) -> None:
    """An idle client's link looks at nothing until it is told."""
    _tell(pid, {"kind": "rules"})


def tell_line(pid: int, after: str, line: str) -> bool:
    """Has the link show `line` in place of `after`, which the status line last printed."""
    return _tell(pid, {"kind": "line", "after": after, "line": line})
