"""What is kept of a conversation: figures, short subjects, and where the rest can be read."""

from dataclasses import dataclass, field

from msgspec import Struct

from ..sources.transcripts.lines import Ref
from .requests import Tally

MAIN = ""  # The agent id of the main conversation.


@dataclass(slots=True, eq=False)
class Stretch:
    """The work of the conversation or of one agent, from something that it was told to its next rest."""

    agent_id: str
    opener: str  # person, return (of a background task), message, compaction or other
    at: float
    last_at: float
    prompt: str = ""
    prompt_ref: Ref | None = None
    prompt_id: str = ""
    returned_task: str = ""
    returned_call: str = ""
    outcome: str = ""  # done, failed or interrupted; empty while nothing says that it has ended
    error: str = ""
    tokens_before: int | None = None
    tokens_after: int | None = None
    compactions: int = 0
    tally: Tally = field(default_factory=Tally)
    calls: "list[Call]" = field(default_factory=list["Call"])
    commands: "list[Call]" = field(default_factory=list["Call"])  # Those of its calls that are Bash.
    said: list[Ref] = field(default_factory=list[Ref])
    queued: list[Ref] = field(default_factory=list[Ref])  # What the person typed meanwhile.


class Call(Struct, eq=False):
    """One use of a tool. Its text is as the model wrote it: redact it before it is shown."""

    id: str
    tool: str
    subject: str  # The command, path, pattern or task.
    at: float
    stretch: Stretch
    cwd: str = ""
    target: str = ""  # The file of a search, the recipient of a message, the task that is stopped.
    ref: Ref | None = None
    result: Ref | None = None
    status: str = "running"  # or done, failed, denied, stopped
    ended_at: float | None = None
    exit_code: int | None = None
    task_id: str = ""  # What it left running in the background.
    change: str = ""  # Of an edit: create or update.
    added: int = 0
    removed: int = 0

    @property
    def agent_id(self) -> str:
        return self.stretch.agent_id


@dataclass(frozen=True, slots=True)
class Notice:
    """The client's word that a background task has ended."""

    at: float
    status: str  # done, failed or stopped
    exit_code: int | None = None
    output_file: str = ""


@dataclass(frozen=True, slots=True)
class Compaction:
    at: float
    trigger: str
    tokens_before: float | None
    tokens_after: float | None
