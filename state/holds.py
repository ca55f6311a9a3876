"""The flags that hold agents at the gate, and the notes that waiting gates leave.

A flag is a file, so that `sh` can test it: `all`, or `p<pid>` for one client. A client's process id
outlasts a `/clear`, which a session's id does not.
"""

import posix

from ..config import paths
from . import codec, files
from .log import log
from .stored import Field, Stored

GATED_EVENTS = ("PreToolUse", "PostToolBatch", "SubagentStart", "UserPromptSubmit", "Stop")

EVERYONE = "all"
SESSION_KEYS_FROM, _PRIME = 2**31, 2**48 - 59
_ABANDONED_S = 5


class Hold(Stored):
    until: float = 0.0  # 0 means until it is released.
    profile: str = ""  # Empty means in every profile.
    spared: list[int] | None = None  # Clients that were resumed one by one.
    agent_ids: list[str] | None = None  # None means every agent, and the conversation.

    def applies(self, pid: int, profile: str, now: float, agent_id: str | None = None) -> bool:
        has_lapsed = 0 < self.until <= now
        if agent_id is not None and self.agent_ids is not None and agent_id not in self.agent_ids:
            return False
        return not has_lapsed and self.profile in ("", profile) and pid not in (self.spared or ())


class Flag(Stored):
    def __init__(self, **fields: Field) -> None:
        self.holds = [Hold(**hold) for hold in fields.get("holds", ())]


class Waiter(Stored):
    """A call that waits at the gate, or a request that the link holds."""

    pid: int = 0  # The client's process id.
    agent_id: str = ""  # Empty for the conversation.
    event: str = ""  # Empty for a request.
    call_id: str = ""  # Set for a tool call that has yet to begin.
    since: float = 0.0


def session_key(session_id: str) -> int:
    """Stands in for a process id, where one process runs many sessions."""
    return SESSION_KEYS_FROM + int.from_bytes(session_id.encode(errors="replace")) % _PRIME


def flag_name(pid: int) -> str:
    return f"p{pid}"


def flag_path(name: str) -> str:
    return f"{paths.holds_dir()}/{name}"


def is_held(pid: int, profile: str, now: float, agent_id: str | None = None) -> bool:
    """With no `agent_id`, whether anything in the client is held."""
    for path in map(flag_path, (flag_name(pid), EVERYONE)):
        flag = Flag.load(path) if files.size(path) else None  # A full disk leaves an empty one.
        # A flag that cannot be read still holds. The keeper writes it again, or removes it.
        applies = flag and any(hold.applies(pid, profile, now, agent_id) for hold in flag.holds)
        if applies if flag else files.stamp(path):
            return True
    return False


def flag_names() -> list[str]:
    return files.names(paths.holds_dir())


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
    try:
        if (lock := files.try_lock(path)) is not None:
            posix.ftruncate(lock, 0)
            posix.write(lock, codec.dumps(waiter))
    except OSError as error:
        log("gate", error)  # It is held even without the note.
    return path


def end_waiting(path: str) -> None:
    try:
        files.remove(path)
    except OSError:
        pass  # Then it was never written.


def waiters(now: float) -> list[Waiter]:
    found: list[Waiter] = []
    for name in files.names(_waiting_dir()):
        path = f"{_waiting_dir()}/{name}"
        try:
            if files.is_locked(path):
                found.append(Waiter(**codec.loads(files.read(path))))
            elif now - files.modified_at(path) > _ABANDONED_S:
                files.remove(path)
        except (OSError, ValueError):
            continue  # It is just coming or going.
    return found
