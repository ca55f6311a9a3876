"""What a transcript tells, in words that fit every client.

Text is as it was written: redact it before it is stored or shown.
"""

import os
from typing import Literal

from msgspec import Struct

from ..cost.request import Request, RequestRows
from ..system.jsonl import LineRef

KEPT_CHARACTERS = 4097  # One more than redaction looks at, so that it knows when a text was cut.
BYTES_PER_TOKEN = 4
# How much a reader is asked for. Each depth includes those before it, and is slower.
# BULK is MONEY for the history: a reader may give `RequestRows` in place of requests, which is quicker.
BULK, MONEY, EVENTS, DETAIL = range(4)
_Action = Literal["command", "read", "search", "edit", "web"]
ToolKind = _Action | Literal["agent", "message", "question", "plan", "wait", "result", "other"]


class File(Struct, gc=False):
    kind: str  # main, agent, or compactions for a file that has only the requests that made summaries
    path: str  # For a session in a database: the database, `#` and the session.
    session: str  # Empty where only the file's own rows say.
    agent_id: str = ""
    workflow_id: str = ""
    stamp: str = ""  # These three are filled in by a listing.
    size: int = 0
    written_at: float = 0.0


def is_there(path: str) -> bool:
    """For the path of a `File`."""
    return os.path.exists(path) or os.path.isfile(path.rpartition("#")[0])


class Cursor(Struct):
    """How far a file has been read. A reader moves it, and a later reader can go on from it."""

    offset: int = 0
    marks: int | None = 0  # A checksum of what was read. None begins at the first line after `offset`.
    state: bytes = b"{}"  # What the reader remembers of the lines before.
    skipped: int = 0  # Lines that were damaged or too long.


class Place(Struct, gc=False):
    """Where the conversation runs. A reader says so at its first row, and after each change."""

    cwd: str
    session: str
    team: str  # Of a teammate in a pane,
    name: str  # and its name there.
    at: float


class Origin(Struct, gc=False):
    """Rows name this other session: a fork's parent, or the one before a `/clear`."""

    session: str
    is_parent: bool = False  # The other session is surely a fork's parent.


class Title(Struct, gc=False):
    text: str


class Handover(Struct, gc=False):
    """The conversation goes on in this other session, which is a fork in the background."""

    session: str


class Total(Struct, gc=False):
    """What the client says that the session has cost, on leaving it."""

    at: float
    usd: float


class Gauges(Struct, gc=False):
    """What a client with no status line says of its room. Not at the depth MONEY."""

    at: float
    window: float | None
    limits: dict[str, list[float] | None]  # As in the cached state.


class Compaction(Struct, gc=False):
    at: float
    trigger: str = ""
    tokens_before: float | None = None
    tokens_after: float | None = None


class Input(Struct, gc=False):
    """Text that the model is given."""

    at: float
    # person, return (of a background task) and message each begin a run. The others are queued (typed by
    # the user in the middle of a turn), summary (of a compaction) and note.
    kind: str
    text: str
    id: str | None = None
    prompt_id: str = ""  # The hooks have it too.
    ref: LineRef | None = None
    size: int = 0  # In bytes of context.
    returned_task: str = ""
    returned_call: str = ""


class Reply(Struct, gc=False):
    """A part of what the model said. Below the depth DETAIL, only a part that may end its turn."""

    at: float
    # goes_on or done. Old clients say neither: then it is unsure for text, and unstated for anything else.
    ending: str
    key: int = 0  # Of a reply that may end its turn. The history stores it.
    ref: LineRef | None = None  # Of a part that has text.
    size: int = 0
    text: str = ""  # Only below the depth DETAIL, where there is no `ref` to read it by.


class Words(Struct, gc=False):
    """Any text of the model's, also between tool calls. Only at the depth EVENTS."""

    at: float
    id: str | None
    text: str


class RunEnd(Struct, gc=False):
    at: float
    outcome: str  # done, interrupted, failed (on the API's error), or blocked (by another tool's hook)
    error: str = ""
    id: str | None = None
    resets_at: float = 0.0  # Of the usage limit that refused the request.


class ToolStart(Struct, gc=False, eq=False):
    at: float
    id: str
    tool: str
    kind: ToolKind
    subject: str  # The command, path, pattern or task.
    target: str = ""  # The file of a search, the recipient of a message, the task that is stopped.
    ref: LineRef | None = None
    size: int = 0


class ToolEnd(Struct, gc=False):
    at: float
    id: str
    start: ToolStart | None  # None if it lies before the reader's cursor.
    status: str = "done"  # or failed, denied, stopped, or running for one that goes on in the background
    error: str = ""
    ref: LineRef | None = None
    size: int = 0
    exit_code: int | None = None
    task_id: str = ""  # What it left running in the background.
    launched: str = ""  # The id of the agent or the workflow that it started.
    is_teammate: bool = False  # It started a client in a pane.
    is_delivered: bool = False  # Of a message.
    output: str = ""  # Only at the depth EVENTS, and only of a call that may have run git.
    change: str = ""  # Of an edit: create, update or delete.
    added: int = 0
    removed: int = 0


class TaskEnd(Struct, gc=False):
    """The client's word that an agent or a background command has ended."""

    at: float
    task_id: str
    status: str  # done, failed or stopped
    exit_code: int | None = None
    output_file: str = ""


class SetupNote(Struct, gc=False, frozen=True):
    """Where the client told the model of its tools, skills or instructions. Only the client reads it."""

    kind: str
    ref: LineRef
    kept: int = 0  # Only so many of its kind still matter; 0 for all.


class OfAgent(Struct):
    """Records of an agent that lie in its parent's file."""

    agent_id: str  # Empty if the rows do not say.
    call_id: str  # Of the tool call that started the agent, if known.
    records: "list[Record]"
    is_copy: bool = False  # The agent may have its own file too.


_Work = Input | Reply | Words | RunEnd | ToolStart | ToolEnd | TaskEnd
_Fact = Place | Origin | Handover | Title | Total | Gauges | Compaction | SetupNote
Record = Request | RequestRows | _Fact | OfAgent | _Work
