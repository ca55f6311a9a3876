"""Tells the keeper that a session lives, and starts the keeper when there is none."""

import posix
import sys
import time

from ..config import paths
from . import files, holds

_STUCK_S = 5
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


def keeper_has_died() -> bool:
    """One that ends in good order takes its process id out of the lock file."""
    return files.size(paths.keeper_lock()) > 0 and not keeper_runs()


def keeper_env() -> dict[bytes, bytes]:
    return {name: posix.environ[name] for name in _KEEPER_ENV if name in posix.environ}


def start_mark() -> str:
    """Exists from the start of a keeper until it is at work."""
    return f"{paths.cache_dir()}/keeper.starting"


def announce(session_id: str) -> None:
    try:
        files.touch(paths.active_mark(session_id))
    finally:
        start_keeper()


def note_guarding() -> None:
    """The keeper's sign that it has just looked at the budgets."""
    posix.utime(paths.keeper_lock())


def is_stuck(now: float) -> bool:
    """Of a keeper that runs, while there are orders."""
    return now - max(map(files.modified_at, (paths.keeper_lock(), paths.budgets_file()))) > _STUCK_S


def why_unguarded(is_running: bool, now: float, session_id: str = "") -> str:
    """Why no keeper may be following the spend. Empty if one is, or is on its way."""
    own = [f"{paths.sessions_cache()}/{paths.file_name(session_id)}"] if session_id else []
    if cause := files.why_unwritable(paths.cache_dir(), paths.sessions_cache(), paths.active_dir(), *own):
        return cause
    if is_running:
        return "our background process is stuck" if is_stuck(now) else ""
    has_failed = files.size(start_mark())
    return holds.why_unwritable() or ("our background process does not start" if has_failed else "")


def start_keeper() -> None:
    """Unless it runs, or is on its way."""
    if keeper_runs() or abs(time.time() - files.modified_at(start_mark())) < _RETRY_S:
        return
    try:  # A mark that is still there is of a start that failed. It then holds a byte.
        files.replace(start_mark(), b"!" if files.stamp(start_mark()) else b"")
    except OSError:
        if holds.why_unwritable():
            raise
    posix.posix_spawn(
        sys.executable,
        paths.module_command("keeper"),
        keeper_env(),
        file_actions=[(posix.POSIX_SPAWN_OPEN, stream, "/dev/null", posix.O_RDWR, 0) for stream in (0, 1, 2)],
        setpgroup=0,  # Not `setsid`, which a Python that was built for old systems lacks.
    )
