"""A session's journal: one short, stamped, redacted line for each event, only ever appended to."""

import time

from ..config import paths
from . import codec, files
from .stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

VERSION = 1
# The status line's own event, the keeper's and the gate's. The others are named as Claude Code's hooks are.
READING, WAITED, RELEASED = "Reading", "Waited", "Released"


class Event(Stored):
    """One line. docs/compatibility.md says which events have which fields."""

    t: float = 0.0
    event: str = ""
    pid: int = 0
    prompt_id: str = ""
    agent_id: str = ""
    agent_type: str = ""
    tool: str = ""
    call_id: str = ""
    text: str = ""  # The prompt, command or path, shortened.
    cause: str = ""  # Why it started, ended or failed.
    returned: bool = False  # A prompt that is a task's notification, and not the person's.
    duration_ms: float | None = None
    ended_agent: str = ""  # An agent that this event shows to be over.
    tasks: dict[str, str] | None = None  # id: type, of what still runs in the background.
    cwd: str = ""
    transcript: str = ""
    dot_git: str = ""  # What the `.git` file of a worktree says. The worktree may be gone when we read this.
    env: dict[str, str] | None = None
    usd: float | None = None
    earlier_usd: float | None = None  # What this process last reported for the session before.
    tokens: float | None = None
    percent: float | None = None
    resets_at: float | None = None  # Of the 5-hour limit.


def append(session_id: str, event: Event) -> None:
    event.t = event.t or round(time.time(), 3)
    # The first newline ends any line that a full disk or a kill left torn.
    files.append(paths.journal(session_id), b"\n" + codec.dumps({"v": VERSION, **vars(event)}) + b"\n")


def _lines_with(words: tuple[bytes, ...], data: bytes) -> list[bytes]:
    """They are few, and finding them is eight times as quick as asking each line."""
    lines: dict[int, bytes] = {}  # By where they start.
    for word in words:
        end = 0
        while (at := data.find(word, end)) >= 0:
            start, end = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at) + 1 or len(data)
            lines[start] = data[start:end].removesuffix(b"\n")
    return [lines[start] for start in sorted(lines)]


def read(
    session_id: str, offset: int, max_bytes: int, only: tuple[bytes, ...] = ()
) -> tuple[list[Event], int]:
    """The events of the whole lines from `offset` on that hold any of `only`, and the offset after them."""
    with open(paths.journal(session_id), "rb", buffering=0) as file:
        file.seek(offset)
        data = file.read(max_bytes)
    # A line that fills the whole read is no line of ours, and must not stop every later read.
    end = data.rfind(b"\n") + 1 or (max_bytes if len(data) == max_bytes else 0)
    events: list[Event] = []
    for line in _lines_with(only, data[:end]) if only else data[:end].split(b"\n"):
        if line:
            try:
                fields = codec.loads(line)
                if fields.pop("v", None) == VERSION:
                    events.append(Event(**fields))
            except (ValueError, TypeError):
                continue  # A torn line.
    return events, offset + end


def steps(
    session_id: str, offset: int, step_bytes: int, only: tuple[bytes, ...] = ()
) -> "Iterator[tuple[list[Event], int]]":
    """As `read`, again and again, up to the last whole line. A journal that cannot be read has none."""
    size = files.size(paths.journal(session_id))
    while offset < size:
        try:
            events, after = read(session_id, offset, step_bytes, only)
        except OSError:
            return
        if after == offset:
            return
        offset = after
        yield events, offset
