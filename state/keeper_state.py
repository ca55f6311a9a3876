"""The part of a session's cached state that the keeper writes: what is too slow to find in a render."""

from ..config import paths
from .gauge import Gauge
from .stored import Field, Stored

IN_A_MENU = "dialog open"  # What the registry says that the client waits for.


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


class ShownLoop(Stored):
    """What the pill says of a loop."""

    subject: str = ""  # The command, or the tool and its file.
    count: int = 0
    cost_usd: float | None = None
    agent: str = ""  # The agent's type; empty for the conversation.


class Overlap(Stored):
    """The files that this session and another have both changed."""

    other: str = ""  # Its id,
    name: str = ""  # and its name.
    paths: "tuple[str, ...] | list[str]" = ()  # From the project's root. The first of them.
    count: int = 0
    since: float = 0.0
    is_later: bool = False  # This session came second.

    @property
    def files(self) -> str:
        return "".join(self.paths[:1]) + (f" and {self.count - 1} more" if self.count > 1 else "")

    def data(self) -> dict[str, object]:
        return {"session_id": self.other, "name": self.name, "files": list(self.paths), "count": self.count}


class KeeperState(Stored):
    cwd: str = ""  # The folder that `git` is about.
    ended: bool = False
    # The client's registry of sessions.
    status: str = ""  # idle, busy, waiting or shell; empty when it has no entry.
    status_at: float = 0.0
    waiting_for: str = ""
    teammate: bool = False  # A client in a team's pane, which the registry leaves out.
    asked_at: float = 0.0  # Since when such a teammate has waited for the user.
    is_deciding: bool = False  # A dialog shows, but a hook of the user's may still answer it.
    suspended_at: float = 0.0
    # Ends that no hook reported.
    turn_over_at: float = 0.0
    agents_over_at: dict[str, float] | None = None
    inherited_agents: list[str] | None = None  # Agents that ran on through the `/clear` that began it.
    # From the transcript.
    refused_at: float = 0.0  # When another tool's hook last blocked a prompt.
    limit_resets_at: float = 0.0  # The reset of the usage limit that last refused a request.
    compacted_at: float = 0.0
    compacted_to_tokens: float | None = None
    cache_expires_at: float | None = None
    cold_usd: float | None = (
        None  # While it waits for the user: what a cold cache would add, if that is much.
    )
    outputs: dict[str, str] | None = None  # Of the user's own pills, by name.

    def __init__(self, **fields: Field) -> None:
        super().__init__(**fields)
        self.git = Git(**fields["git"]) if fields.get("git") else None
        self.budget = Gauge(**fields["budget"]) if fields.get("budget") else None
        self.loop = ShownLoop(**fields["loop"]) if fields.get("loop") else None
        self.collisions = [Overlap(**each) for each in fields.get("collisions", ())]  # In one checkout.
        self.conflicts = [Overlap(**each) for each in fields.get("conflicts", ())]  # With other worktrees.
        self.settings = ClientSettings(**fields.get("settings", {}))

    @property
    def is_held(self) -> bool:
        return bool(self.budget and self.budget.is_held)

    @property
    def is_in_dialog(self) -> bool:
        """According to the registry. A menu that the user has opened does not count."""
        return self.status == "waiting" and self.waiting_for != IN_A_MENU

    def note_suspension(self, is_suspended: bool, now: float) -> None:
        self.suspended_at = (self.suspended_at or now) if is_suspended else 0.0

    @property
    def is_idle(self) -> bool:
        """According to the registry, which is the first to show that work has begun again."""
        return self.status in ("idle", "shell")


def keeper_state_path(session_id: str) -> str:
    return paths.session_part(session_id, "slow.json")


def overlaps_mark() -> str:
    """Replaced when any session's collisions or conflicts change, which no event of its own tells."""
    return f"{paths.cache_dir()}/overlaps"
