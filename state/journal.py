"""A session's journal: one short, stamped, redacted line for each event, only ever appended to."""

import time

from ..config import paths
from . import codec, files
from .stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

VERSION = 1
# The events of the status line, the keeper and the gate. The others are named after Claude Code's hooks.
READING, WAITED, RELEASED, BILLED = "Reading", "Waited", "Released", "Billed"
REJECTED = "Rejected"  # A call that failed before it ran. The hook finds it in a PostToolBatch.
SESSION_START, SESSION_END, PROMPT = "SessionStart", "SessionEnd", "UserPromptSubmit"
TOOL_START, TOOL_END, TOOL_FAILURE = "PreToolUse", "PostToolUse", "PostToolUseFailure"
TOOLS_END, PERMISSION, NOTIFICATION = "PostToolBatch", "PermissionRequest", "Notification"
TURN_END, TURN_FAILURE, AGENT_START, AGENT_END = "Stop", "StopFailure", "SubagentStart", "SubagentStop"
FORM, FORM_END = "Elicitation", "ElicitationResult"
INTERRUPT = "Interrupt"
PLACED = "Placed"  # Where the keeper has found a session whose hooks do not say.
PROFILE = "COCKPIT_PROFILE"  # Among the variables of any other client's session.
FAILURES = (TOOL_FAILURE, REJECTED)
JOB_ASKS, TEAMMATE_ASKS = "agent_needs_input", "worker_permission_prompt"  # Kinds of notification.
# The notifications that ask for something. A permission's comes 6 s late, and says less than its hook.
ASKING = ("elicitation_dialog", "elicitation_url_dialog", JOB_ASKS, TEAMMATE_ASKS)
NEEDS_PERMISSION = " needs permission for "  # Between a teammate's name and its tool.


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
    last_call_id: str = ""  # Of the batch that has ended.
    text: str = ""  # The prompt, command or path, shortened.
    cause: str = ""  # Why it started, ended or failed.
    returned: bool = False  # The prompt is a background task's notification, and not the user's.
    relayed: bool = False  # The prompt is another agent's text, which the link delivered.
    multiline: bool = False  # The command had line breaks, which `text` does not show.
    # Of a failed call.
    input_sum: int = 0  # A checksum of its input,
    error_sum: int = 0  # and one of its error, without timings, timestamps and addresses.
    unready: bool = False  # The error says that a server is not up.
    interrupted: bool = False
    duration_ms: float | None = None
    ended_agent: str = ""  # An agent that this event shows to be over.
    tasks: dict[str, str] | None = None  # id: type, of what still runs in the background.
    cwd: str = ""
    transcript: str = ""
    dot_git: str = ""  # What the `.git` file of a worktree says. The worktree may be gone when we read this.
    env: dict[str, str] | None = None
    usd: float | None = None
    earlier_usd: float | None = None  # What this process last reported for its previous session.
    tokens: float | None = None
    percent: float | None = None
    resets_at: float | None = None  # When the 5-hour limit resets.
    limits: dict[str, list[float] | None] | None = (
        None  # As the status line has them, when they have changed.
    )

    @property
    def is_users_prompt(self) -> bool:
        return self.event == PROMPT and not (self.returned or self.relayed)


def profile_in(env: dict[str, str]) -> str:
    """Empty for Claude Code's usual one."""
    return env.get(PROFILE) or env.get("CLAUDE_CONFIG_DIR", "")


def project_in(env: dict[str, str]) -> str:
    return env.get("CLAUDE_PROJECT_DIR", "")


def is_attended_in(env: dict[str, str]) -> bool:
    return env.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


def append(session_id: str, event: Event) -> None:
    event.t = event.t or round(time.time(), 3)
    # The first newline ends any line that a full disk or a kill left torn.
    files.append(paths.journal(session_id), b"\n" + codec.dumps({"v": VERSION, **vars(event)}) + b"\n")


def _lines_with(words: tuple[bytes, ...], data: bytes) -> list[bytes]:
    """The lines that hold any of `words`. Searching all the data is eight times as fast as line by line."""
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
    # A line that fills the whole read is not one of ours. It is skipped, or it would block every later read.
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
    """Repeats `read` up to the last whole line. A journal that cannot be read yields nothing."""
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
