"""The part of a session's cached state that the keeper writes: what is too slow to find in a render."""

from ..config import paths
from .stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Git(Stored):
    root: str = ""
    repository: str = ""
    worktree: str = ""  # Empty in the main checkout.
    branch: str = ""  # Or the start of the commit's id.
    detached: bool = False
    changed: int | None = None
    ahead: int | None = None
    behind: int | None = None


class ClientSettings(Stored):
    """What Claude Code's settings and command line say about how it draws and compacts."""

    theme: str = ""
    padding: int = 0
    auto_compact: bool = True
    window_flag: float | None = None  # `--autocompact`
    window: float | None = None
    model_windows: dict[str, float] | None = None


class Gauge(Stored):
    """The budget that a session's pill shows, or its hold."""

    budget_id: str = ""  # Empty for a pause alone.
    title: str = ""
    used: float = 0.0
    amount: float = 1.0
    is_share: bool = False  # Percent of a plan's limit, and not dollars.
    reason: str = ""  # Why it is held,
    release: str = ""  # and the command that ends that. Empty while it is not.
    held_at: float = 0.0
    passes: bool = False  # It should be held, and runs no gate.
    obstacle: str = ""  # Why its budget cannot be enforced, whether that is spent or not.
    is_damaged: bool = False  # The file of rules is, and the last good ones stand.

    @property
    def is_held(self) -> bool:
        return bool(self.release) and not self.passes


def budget_percent(used: float, amount: float) -> float:
    """Rounded, so that a sum of floats that should be the whole amount is 100."""
    return round(used * 100 / amount, 7)


def budget_tone(percent: float) -> str:
    return "danger" if percent >= 90 else "warning" if percent >= 60 else "plain"


class Slow(Stored):
    cwd: str = ""  # The folder that `git` is about.
    ended: bool = False
    # The client's registry of sessions.
    status: str = ""  # idle, busy, waiting or shell; empty when it has no entry.
    status_at: float = 0.0
    waiting_for: str = ""
    teammate: bool = False  # A client in a team's pane, which the registry leaves out.
    asked_at: float = 0.0  # Since when such a one has waited for the person.
    is_deciding: bool = False  # A dialog shows, but a hook of the user's may still answer it.
    suspended_at: float = 0.0
    # Ends that no hook told of.
    turn_over_at: float = 0.0
    agents_over_at: dict[str, float] | None = None
    inherited_agents: list[str] | None = None  # Those that ran on through the `/clear` that began it.
    # From the transcript.
    refused_at: float = 0.0  # When another tool's hook last blocked a prompt.
    limit_resets_at: float = 0.0  # Of the usage limit that last refused it.
    compacted_at: float = 0.0
    compacted_to_tokens: float | None = None
    cache_expires_at: float | None = None
    command_output: str = ""

    def __init__(self, **fields: "Any") -> None:
        super().__init__(**fields)
        self.git = Git(**fields["git"]) if fields.get("git") else None
        self.budget = Gauge(**fields["budget"]) if fields.get("budget") else None
        self.settings = ClientSettings(**fields.get("settings", {}))

    @property
    def is_held(self) -> bool:
        return bool(self.budget and self.budget.is_held)

    def note_suspension(self, is_suspended: bool, now: float) -> None:
        self.suspended_at = (self.suspended_at or now) if is_suspended else 0.0

    @property
    def is_idle(self) -> bool:
        """By the registry, which is the first to tell when that is over."""
        return self.status in ("idle", "shell")


def slow_path(session_id: str) -> str:
    return paths.session_part(session_id, "slow.json")
