"""Where a client's link listens for letters. Each is one line of JSON on a named pipe: see hooks/inbox.ts."""

import posix

from .steps import INBOX, link_path

_RULES = b'\n{"kind":"rules"}\n'


def open_inbox(pid: int) -> int | None:
    """A descriptor to write to, which never blocks. None if no link listens."""
    try:
        return posix.open(link_path(pid) + INBOX, posix.O_WRONLY | posix.O_NONBLOCK)
    except OSError:
        return None


def tell_of_rules(pid: int) -> None:
    """An idle client's link looks at nothing until it is told."""
    if (inbox := open_inbox(pid)) is not None:
        try:
            posix.lockf(inbox, posix.F_TLOCK, 0)  # Or this could land in the middle of a long letter.
            posix.write(inbox, _RULES)
        except OSError:
            pass
        finally:
            posix.close(inbox)
