"""The notes through which a client's link asks before each request, and the keeper answers.

A step has up to three files. Its own is locked while it waits. `.granted` is its reservation, and the link
writes `.done`. So a keeper that restarts finds every reservation.
"""

import posix

from ..config import paths
from . import files, holds
from .stored import Stored

GRANTED, DONE, INBOX = ".granted", ".done", ".in"


class Step(Stored):
    """A request that a client is about to send."""

    pid: int = 0  # Or the session's key, where one process runs many.
    session_id: str = ""
    agent_id: str = ""  # Empty for the conversation.
    profile: str = ""
    project: str = ""
    launched_by: str = ""  # The session whose tool started this client, if the client says so.
    model: str = ""
    is_compaction: bool = False
    has_replies: bool = False  # The conversation has had a request, maybe in the session that it forks.
    tokens: int = 0  # A guess at the whole prompt. For an agent, without its instructions and tools.
    new_tokens: int = 0  # A guess at what was added since the last reply.
    total_usd: float | None = None  # The client's own total.
    since: float = 0.0


class Grant(Stored):
    usd: float = 0.0
    at: float = 0.0


class Link(Stored):
    """Says that a client has loaded the link, and what the keeper last found out about that client."""

    notice: str = ""  # What the client shows while it is held.
    ruled_by: str = ""  # The revision of the rules, if one of them can hold this client.


def steps_dir() -> str:
    return f"{paths.state_dir()}/steps"


def step_path(name: str) -> str:
    return f"{steps_dir()}/{paths.file_name(name)}"


def links_dir() -> str:
    return f"{paths.state_dir()}/links"


def link_path(pid: int) -> str:
    return f"{links_dir()}/{pid}"


def has_link(pid: int) -> bool:
    return bool(files.stamp(link_path(pid)))


def remove_link(pid: int) -> None:
    files.remove(link_path(pid))
    files.remove(link_path(pid) + INBOX)


def is_running(key: int) -> bool:
    """For a process id, or a session's key."""
    if key >= holds.SESSION_KEYS_FROM:
        return key in map(holds.session_key, files.names(paths.active_dir()))
    try:
        posix.kill(key, 0)
    except (OSError, OverflowError):
        return False
    return True


def linked_pids() -> list[int]:
    """Also removes the notes of clients that have ended."""
    alive: list[int] = []
    for pid in (int(name) for name in files.names(links_dir()) if name.isdecimal()):
        if is_running(pid):
            alive.append(pid)
        else:
            remove_link(pid)
    return alive
