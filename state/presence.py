"""Tells the keeper that a session lives, and starts the keeper when there is none."""

import posix
import sys
import time

from ..config import paths
from . import files, holds

_STUCK_S = 5
_RETRY_S = 5  # A keeper that cannot start is not started again by every hook.
# The keeper's whole environment. It serves every session, so it gets no session's API keys.
_KEEPER_ENV = (
    *(b"HOME", b"PATH", b"USER", b"LOGNAME", b"LANG", b"LC_ALL", b"TZ", b"PYTHONUSERBASE"),
    *(b"XDG_CONFIG_HOME", b"XDG_STATE_HOME", b"XDG_CACHE_HOME", b"COCKPIT_DEBUG"),
)


def client_pid() -> int:
    """The Claude Code process that runs this hook or render; 0 when it does not say."""
    pid = paths.env("CLAUDE_PID")
    return int(pid) if pid.isdecimal() and len(pid) < 10 else 0


def keeper_runs() -> bool:
    return files.is_locked(paths.keeper_lock())


def keeper_has_died() -> bool:
    """Whether the last keeper crashed. One that exits normally takes its process id out of the lock file."""
    return files.size(paths.keeper_lock()) > 0 and not keeper_runs()


def keeper_env() -> dict[bytes, bytes]:
    return {name: posix.environ[name] for name in _KEEPER_ENV if name in posix.environ}


def start_mark() -> str:
    """A file that exists from the start of a keeper until that keeper is at work."""
    return f"{paths.cache_dir()}/keeper.starting"


def loading_lock() -> str:
    """Held while a keeper loads. Unlike the mark, it needs no right clock and no room on the disk."""
    return f"{start_mark()}.lock"


def announce(session_id: str) -> None:
    try:
        files.touch(paths.active_mark(session_id))
    finally:
        start_keeper()


def note_guarding() -> None:
    """Called by the keeper each time that it has looked at the rules."""
    posix.utime(paths.keeper_lock())


def is_stuck(now: float) -> bool:
    """Whether a running keeper has stopped looking at the rules. Meaningful only while rules exist."""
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


def wake_keeper(session_id: str = "") -> None:
    """Has the keeper run a round now, and look at this session in it. Starts a keeper if there is none."""
    try:
        bell = posix.open(paths.keeper_bell(), posix.O_WRONLY | posix.O_NONBLOCK)
        try:
            posix.write(bell, f"{session_id and paths.file_name(session_id)}.".encode())
        finally:
            posix.close(bell)
    except OSError:
        start_keeper()


def start_keeper() -> None:
    """Starts the keeper, unless one is running or starting."""
    if keeper_runs() or abs(time.time() - files.modified_at(start_mark())) < _RETRY_S:
        return
    try:  # A mark that is still there means that the last start failed. One byte in it records that.
        files.replace(start_mark(), b"!" if files.stamp(start_mark()) else b"")
    except OSError:
        if holds.why_unwritable():
            raise
    if files.is_locked(loading_lock()):
        return
    posix.posix_spawn(
        sys.executable,
        paths.module_command("keeper"),
        keeper_env(),
        file_actions=[(posix.POSIX_SPAWN_OPEN, stream, "/dev/null", posix.O_RDWR, 0) for stream in (0, 1, 2)],
        setpgroup=0,  # Not `setsid`, which a Python that was built for old systems lacks.
    )
