"""What a client's other files tell, in words that fit every client.

Text is as it was written: redact it before it is stored or shown.
"""

from msgspec import Struct

from ..state.codec import Json
from ..system.jsonl import LineRef

LEAD = "team-lead"  # The name of a team's lead.
SECTIONS = ("plugins", "skills", "commands", "agents", "hooks", "mcp", "other", "available")


class RegistryEntry(Struct, frozen=True):
    """A client's own word on a session that runs. Nothing else knows when a dialog closes."""

    status: str = ""  # idle, busy, waiting or shell; empty at first
    status_at: float = 0.0
    waiting_for: str = ""
    pid: int = 0
    session_id: str = ""
    cwd: str = ""
    pane: str = ""  # On a tmux server that it does not name.
    started_at: float = 0.0
    name: str = ""
    job_id: str = ""  # Of a background session.
    process_start: str = ""  # On Linux, in clock ticks since the machine started.
    # Only a `shared` client tells these.
    tmux: str = ""  # As in `$TMUX`.
    shown_at: float = 0.0  # When the process began that shows it.
    is_attended: bool = True
    is_guessed: bool = False  # Another process may be the one that shows it.

    @property
    def is_complete(self) -> bool:
        return bool((self.pid or self.job_id) and self.session_id)


class AgentInfo(Struct, frozen=True):
    type: str = ""
    name: str = ""  # What others address it by.
    description: str = ""
    model: str = ""  # An alias, an id or `inherit`.
    call_id: str = ""  # Of the tool call that started it.
    parent_id: str = ""
    phase: str = ""
    team: str = ""
    built_in: bool = False
    teammate: bool = False
    finished: bool = False  # Well or badly.
    stopped: bool = False
    written_at: float = 0.0


class WorkflowStep(Struct):
    """One agent of a workflow."""

    label: str
    phase: str
    result: LineRef | None = None
    retried: bool = False  # Another agent took its task over.


class Workflow(Struct):
    id: str
    name: str = ""
    phases: list[str] = []
    steps: dict[str, WorkflowStep] = {}  # By agent id.
    status: str = ""  # Empty until it has ended.


class TeamMember(Struct, frozen=True):
    name: str
    model: str
    pane: str  # `%1`, `in-process`, or empty.


class TeamConfig(Struct, frozen=True):
    name: str
    lead_session: str  # Stale after a `/clear`.
    lead_pid: int
    created_at: float
    members: tuple[TeamMember, ...]  # Without the lead, and without those that have left.


class Task(Struct, frozen=True):
    id: str
    subject: str
    status: str  # pending, in_progress or completed
    owner: str
    blocked_by: tuple[str, ...]


class ToolInput(Struct, frozen=True):
    fields: Json = {}  # All of it, in the client's own names.
    command: str = ""
    description: str = ""
    prompt: str = ""  # These three are of an agent that the call starts.
    agent_name: str = ""
    agent_type: str = ""


class Piece(Struct):
    """A skill, a hook, a server or any other part of a client's set-up."""

    name: str
    origin: str
    active: bool | None  # None until the session's first prompt shows it.
    description: str = ""
    note: str = ""  # Why it is not active, or what it brings.
    shadowed_by: str = ""
    path: str = ""
    kind: str = ""  # In `other`.
    tokens: float | None = None


class Inventory(Struct, frozen=True):
    sections: dict[str, list[Piece]]
    unreadable: list[str] = []


class SetupWeight(Struct, frozen=True):
    """What a part of the set-up takes of the context."""

    category: str
    tokens: float
    kind: str = ""  # These two are of a part that is listed by itself.
    name: str = ""
    is_users: bool = False  # The user has added it, and can take it out.


class ContextCount(Struct, frozen=True):
    total: float
    categories: dict[str, float]
    largest: list[tuple[float, str, str]]  # tokens, kind, name


def usual_team(session_id: str) -> str:
    """The name of the team of the process that began with this session."""
    return f"session-{session_id[:8]}"
