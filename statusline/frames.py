"""The files through which `line.sh` gets its line. All are in one folder of the cache.

drawer     The drawer's process id, while it runs.
requests   A named pipe: the shell's process id, a length, the VARIABLES and the payload.
replyN     Named pipes for the answers: a line with that process id and a length, and one with the frame.
PID        Empty. It says that the shell can read that client's input without hanging.
PID.frame  A folder with the client's last frame. A shell reads a file one byte at a time, which would take
           longer than all the rest, so the text is in the names of empty files. Its fields are: its length;
           the session; the variables and the payload up to its duration; a pattern
           for that; the rest of the payload; and the frame. The time of `.read` is when the inputs were
           read, and that of `.until` when the frame may no longer hold.
"""

import posix
import time

from ..config import paths
from ..state import files

SEPARATOR, SLASH, BETWEEN_FIELDS = "\x1f", "\x1e", "\x1d"
_NAME_BYTES = 250
SLOTS = 32  # Two shells that share a pipe for their answers both notice it, and run Python.
# All that a render reads from its environment, apart from our own folders.
VARIABLES = (
    *("COLUMNS", "NO_COLOR", "COLORFGBG", "TZ", "CLAUDE_PID", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"),
    *("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "DISABLE_AUTO_COMPACT"),
)
_NAMES = [name.encode() for name in VARIABLES]


def own_values() -> list[bytes]:
    """This process's VARIABLES."""
    return [posix.environ.get(name, b"") for name in _NAMES]


def take_on(values: list[bytes]) -> None:
    """Gives this process a client's VARIABLES. Raises ValueError if there are too few."""
    before = posix.environ.get(b"TZ", b"")
    posix.environ.update(zip(_NAMES, values, strict=True))
    if (zone := posix.environ[b"TZ"]) != before:
        posix.putenv(b"TZ", zone) if zone else posix.unsetenv(b"TZ")
        time.tzset()


def folder() -> str:
    """Another copy of the package has another, so that a shell never gets the line of another version."""
    return f"{paths.cache_dir()}/frames/{paths.file_name(__file__)}"


def inputs(session: str) -> list[str]:
    """The files on which a frame depends, and folders, whose times tell of files that came or went."""
    config = paths.config_file()
    own = [f"{paths.journals_dir()}/{session}.jsonl", f"{paths.sessions_cache()}/{session}"]
    return [*own, f"{paths.cache_dir()}/limits", paths.budgets_file(), config, config.rpartition("/")[0]]


def note_client(pid: int, is_readable: bool) -> None:
    path = f"{folder()}/{pid}"
    if not is_readable:
        files.remove(path)
    elif pid and not files.stamp(path):
        posix.close(files.open_private(path, posix.O_WRONLY))


def drop_requests() -> None:
    """For a render that got no answer. A drawer that is stopped must not leave the pipe to fill up."""
    try:
        pipe = posix.open(f"{folder()}/requests", posix.O_RDONLY | posix.O_NONBLOCK)
        posix.read(pipe, 1 << 20)
        posix.close(pipe)
    except OSError:
        pass  # It is empty.


def escaped(line: str) -> bytes:
    """For `printf %b`."""
    return line.replace("\\", "\\\\").replace("\n", "\\n").encode(errors="replace")


def stored_text(session: str, given: tuple[bytes, bytes, bytes], line: str) -> bytes:
    fields = (b"", session.encode(), *given, escaped(line).replace(b"/", b"\\0057"))
    text = BETWEEN_FIELDS.encode().join(fields).replace(b"/", SLASH.encode())
    return str(len(text)).encode() + text


def store(frame: str, text: bytes) -> None:
    """The frame counts only after `renew`."""
    remove(draft := f"{frame}.tmp")
    posix.mkdir(draft, 0o700)
    names = [b".until", b".read"]
    while text:
        end = _NAME_BYTES
        while b"\x80" <= text[end : end + 1] < b"\xc0" and end > _NAME_BYTES - 4:  # macOS takes only UTF-8.
            end -= 1
        names.append(b"%02d" % len(names) + text[:end])
        text = text[end:]
    for name in names:
        posix.close(posix.open(draft.encode(errors="surrogateescape") + b"/" + name, posix.O_CREAT, 0o600))
    renew(draft, 1, 0)
    remove(frame)
    posix.rename(draft, frame)


def renew(frame: str, read_at: float, until: float) -> None:
    """Some shells compare whole seconds, so a change in the very second of the reading counts as later."""
    for name, at in ((".until", until), (".read", read_at // 1 - 0.001)):
        posix.utime(f"{frame}/{name}", (at, at))


def remove(frame: str) -> None:
    try:
        for name in posix.listdir(frame):
            files.remove(f"{frame}/{name}")
        posix.rmdir(frame)
    except FileNotFoundError:
        pass


def remove_with_draft(frame: str) -> None:
    """A drawer that is killed as it stores a frame leaves the draft."""
    remove(frame)
    remove(f"{frame}.tmp")


def remove_frames() -> None:
    """They hold sessions' titles."""
    for copy in files.names(top := f"{paths.cache_dir()}/frames"):
        for name in files.names(f"{top}/{copy}"):
            if name.isdecimal() or name.endswith(".frame"):
                remove_with_draft(f"{top}/{copy}/{name.removesuffix('.frame')}.frame")
