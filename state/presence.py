"""Tells the keeper that a session lives, and starts the keeper when there is none."""

import posix
import sys
import time

from ..config import paths
from . import files

_RETRY_S = 5  # A keeper that cannot start is not started again by every hook.
# All that the keeper is given. It serves every session, so it gets no session's keys.
_KEEPER_ENV = (
    *(b"HOME", b"PATH", b"USER", b"LOGNAME", b"LANG", b"LC_ALL", b"TZ", b"PYTHONUSERBASE"),
    *(b"XDG_CONFIG_HOME", b"XDG_STATE_HOME", b"XDG_CACHE_HOME"),
)


def client_pid() -> int:
    """The Claude Code process that runs this hook or render; 0 when it does not say."""
    pid = paths.env("CLAUDE_PID")
    return int(pid) if pid.isdecimal() and len(pid) < 10 else 0


def keeper_runs() -> bool:
    return files.is_locked(paths.keeper_lock())


def keeper_env() -> dict[bytes, bytes]:
    return {name: posix.environ[name] for name in _KEEPER_ENV if name in posix.environ}


def start_mark() -> str:
    """Exists from the start of a keeper until it is at work."""
    return f"{paths.cache_dir()}/keeper.starting"


def announce(session_id: str) -> None:
    files.touch(paths.active_mark(session_id))
    start_keeper()


def start_keeper() -> None:
    """Unless it runs, or is on its way."""
    if keeper_runs() or abs(time.time() - files.modified_at(start_mark())) < _RETRY_S:
        return
    files.touch(start_mark())
    posix.posix_spawn(
        sys.executable,
        paths.module_command("keeper"),
        keeper_env(),
        file_actions=[(posix.POSIX_SPAWN_OPEN, stream, "/dev/null", posix.O_RDWR, 0) for stream in (0, 1, 2)],
        setpgroup=0,  # Not `setsid`, which a Python that was built for old systems lacks.
    )
