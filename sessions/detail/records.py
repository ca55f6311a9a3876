"""What is kept of a conversation: figures, short subjects, and where the rest can be read."""

import os

from msgspec import Struct, field

from ...clients.client import Client
from ...clients.facts import ToolInput
from ...clients.records import ToolStart
from ...cost.tally import Tally
from ...system.jsonl import LineRef

MAIN = ""  # The agent id of the main conversation.


class Run(Struct, eq=False):
    """The work of the conversation or of one agent, from an input until it is next idle."""

    client: Client
    agent_id: str
    opener: str  # person, return (of a background task), message, compaction or other
    at: float
    last_at: float
    prompt: str = ""
    prompt_ref: LineRef | None = None
    prompt_id: str = ""
    returned_task: str = ""
    returned_call: str = ""
    outcome: str = ""  # done, failed or interrupted; empty while nothing says that it has ended
    is_unstated: bool = False  # Its last reply does not say whether more is to come, as with old clients.
    ends_in_text: bool = False  # And that reply was text.
    error: str = ""
    tokens_before: int | None = None
    tokens_after: int | None = None
    compactions: int = 0
    tally: Tally = field(default_factory=Tally)
    calls: "list[ToolCall]" = []
    commands: "list[ToolCall]" = []  # A part of `calls`.
    said: list[LineRef] = []
    queued: list[LineRef] = []  # What the user typed meanwhile.

    @property
    def final_outcome(self) -> str:
        """For a run that is known to be over."""
        is_answered = self.ends_in_text or not self.calls or self.calls[-1].result
        return self.outcome or ("done" if self.is_unstated and is_answered else "interrupted")

    def full_prompt(self) -> str:
        return (self.prompt_ref and self.client.text_at(self.prompt_ref, as_typed=True)) or self.prompt


class ToolCall(ToolStart, eq=False, gc=True, kw_only=True):
    """The text is as the model wrote it: redact it before it is shown."""

    run: Run
    cwd: str = ""
    request_key: int = 0  # Of the request whose reply made the call.
    result: LineRef | None = None
    result_size: int = 0
    status: str = "running"  # or done, failed, denied, stopped
    ended_at: float | None = None
    exit_code: int | None = None
    task_id: str = ""  # What it left running in the background.
    change: str = ""  # Of an edit: create, update or delete.
    added: int = 0
    removed: int = 0

    @property
    def letter(self) -> str:
        """Of an edit, as git has it."""
        return {"create": "A", "delete": "D"}.get(self.change, "M")

    @property
    def agent_id(self) -> str:
        return self.run.agent_id

    @property
    def is_open(self) -> bool:
        """Whether its agent still waits for it, which is not so for a call in the background."""
        return self.status == "running" and not self.task_id

    @property
    def path(self) -> str:
        """The absolute path of the file that the call reads, edits or searches. Empty for any other call."""
        path = self.target if self.kind == "search" else self.subject if self.kind in ("read", "edit") else ""
        return path and os.path.normpath(os.path.join(self.cwd, path))

    def input(self) -> ToolInput:
        """Read again from the transcript."""
        return self.run.client.input_at(self.ref, self.id) or ToolInput()
