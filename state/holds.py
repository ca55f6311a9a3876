"""The flags that hold agents at the gate, and the notes that waiting gates leave.

A flag is a file, so that `sh` can test it: `all`, or `p<pid>` for one client. A client's number
outlasts a `/clear`, which a session's id does not.
"""

import posix

from ..config import paths
from . import codec, files
from .stored import Stored

GATED_EVENTS = ("PreToolUse", "PostToolBatch", "SubagentStart", "UserPromptSubmit", "Stop")
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVERYONE = "all"
_ABANDONED_S = 5


class Hold(Stored):
    until: float = 0.0  # 0: until it is released.
    profile: str = ""  # Empty: in every profile.
    spared: list[int] | None = None  # Clients that were resumed one by one.

    def applies(self, pid: int, profile: str, now: float) -> bool:
        has_lapsed = 0 < self.until <= now
        return not has_lapsed and self.profile in ("", profile) and pid not in (self.spared or ())


class Flag(Stored):
    def __init__(self, **fields: "Any") -> None:
        self.holds = [Hold(**hold) for hold in fields.get("holds", ())]


class Waiter(Stored):
    """A call that waits at the gate."""

    pid: int = 0  # The client's.
    agent_id: str = ""  # Empty for the conversation.
    event: str = ""
    call_id: str = ""  # Of a tool call that has yet to begin.
    since: float = 0.0


def flag_name(pid: int) -> str:
    return f"p{pid}"


def flag_path(name: str) -> str:
    return f"{paths.holds_dir()}/{name}"


def is_held(pid: int, profile: str, now: float) -> bool:
    for path in map(flag_path, (flag_name(pid), EVERYONE)):
        flag = Flag.load(path)
        # A flag that cannot be read still holds. The keeper writes it again, or removes it.
        if any(hold.applies(pid, profile, now) for hold in flag.holds) if flag else files.stamp(path):
            return True
    return False


def _names(folder: str) -> list[str]:
    try:
        return [name for name in posix.listdir(folder) if not name.endswith(".tmp")]
    except OSError:
        return []


def flag_names() -> list[str]:
    return _names(paths.holds_dir())


def why_unwritable() -> str:
    """Why no flag can be set; empty if one can."""
    return files.why_unwritable(paths.holds_dir() if files.stamp(paths.holds_dir()) else paths.state_dir())


def release_all() -> None:
    for name in flag_names():
        files.remove(flag_path(name))


def _waiting_dir() -> str:
    return f"{paths.state_dir()}/waiting"


def begin_waiting(waiter: Waiter) -> str:
    """Returns the note's path. The note counts while this process lives and keeps it locked."""
    path = f"{_waiting_dir()}/{posix.getpid()}"
    if (lock := files.try_lock(path)) is not None:
        posix.ftruncate(lock, 0)
        posix.write(lock, codec.dumps(waiter))
    return path


def waiters(now: float) -> list[Waiter]:
    found: list[Waiter] = []
    for name in _names(_waiting_dir()):
        path = f"{_waiting_dir()}/{name}"
        try:
            if files.is_locked(path):
                found.append(Waiter(**codec.loads(files.read(path))))
            elif now - files.modified_at(path) > _ABANDONED_S:
                files.remove(path)
        except (OSError, ValueError):
            continue  # It is just coming or going.
    return found
