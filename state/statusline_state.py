"""The part of a session's cached state that the status line writes: figures that only it is given."""

from ..config import paths
from .stored import Stored


class StatuslineState(Stored):
    """Unknown is None or empty. Text is already printable and redacted; paths are as they came."""

    pid: int = 0
    since: float = 0.0  # The first render by this process.
    profile: str = ""
    transcript: str = ""
    cwd: str = ""
    project: str = ""
    prompt_id: str = ""
    name: str = ""
    model_id: str = ""
    model: str = ""
    effort: str = ""
    fast: bool = False
    cost_usd: float | None = None
    lines_added: float | None = None
    lines_removed: float | None = None
    context_tokens: float | None = None
    output_tokens: float | None = None
    context_percent: float | None = None
    context_size: float | None = None
    compaction_window: float | None = None  # The last one that a reading confirmed.
    compacts_at: float | None = None  # Only a client with no status line tells it.
    cache_read_tokens: float | None = None
    cache_known: bool = False  # The client reports its cache only once this process has had a reply.
    cache_expires_at: float | None = None
    cache_warm: bool | None = None
    limits: dict[str, list[float] | None] | None = None  # name: [percent, resets at or 0], None if garbled
    # A gateway's limit on spending.
    spend_percent: float | None = None
    spend_usd: float | None = None
    spend_limit_usd: float | None = None
    spend_resets_at: float | None = None
    worktree: str = ""
    vim_mode: str = ""
    pr_number: float | None = None
    pr_state: str = ""
    pr_url: str = ""

    def cold_at(self, by_transcript: float | None) -> float | None:
        """When the cache expires."""
        return self.cache_expires_at or (None if self.cache_known else by_transcript)


def statusline_state_path(session_id: str) -> str:
    return paths.session_part(session_id, "client.json")


def payload_path(session_id: str) -> str:
    """The status line's input, kept only for the user's own command."""
    return paths.session_part(session_id, "payload.json")


class LastSession(Stored):
    """The session that one client process ran last."""

    session_id: str = ""


def last_session_path(pid: int) -> str:
    return f"{paths.cache_dir()}/processes/{pid}.json"


def untitled_mark(session_id: str) -> str:
    """A file that exists once the session was forgotten. Its title is then drawn, but not stored."""
    return paths.session_part(session_id, "untitled")
