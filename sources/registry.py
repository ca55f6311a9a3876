"""Claude Code's registry of its live sessions: the only place that knows when a dialog closes."""

from dataclasses import dataclass
from pathlib import Path

from ..state.codec import number, string
from ..text.clean import summary
from .json_files import read_object


@dataclass(frozen=True)
class Entry:
    status: str  # idle, busy, waiting or shell; empty at first
    status_at: float
    waiting_for: str
    pid: int = 0
    session_id: str = ""
    cwd: str = ""
    pane: str = ""  # On a tmux server that it does not name.
    started_at: float = 0.0
    name: str = ""
    job_id: str = ""  # Of a background session, for `claude attach`.
    process_start: str = ""  # On Linux, in clock ticks since the machine started.


def entry_path(profile: str, pid: int) -> str:
    return f"{profile}/sessions/{pid}.json"


def read_entry(path: str) -> Entry | None:
    fields = read_object(path)
    if fields is None:
        return None
    milliseconds = number(fields.get("statusUpdatedAt")) or number(fields.get("updatedAt")) or 0
    return Entry(
        summary(string(fields.get("status"))),
        milliseconds / 1000,
        summary(string(fields.get("waitingFor"))),
        int(number(fields.get("pid"), 2**31 - 1) or 0),
        string(fields.get("sessionId")),
        string(fields.get("cwd")),
        string(fields.get("tmux")).rpartition(".")[2],
        (number(fields.get("startedAt")) or 0) / 1000,
        summary(string(fields.get("name")), 60),
        summary(string(fields.get("jobId")), 60) if fields.get("kind") == "bg" else "",
        string(fields.get("procStart")),
    )


def entries(profile: str) -> list[Entry]:
    """Those that a killed client left behind too."""
    found = (read_entry(str(path)) for path in Path(profile, "sessions").glob("*.json"))
    return [entry for entry in found if entry and entry.pid and entry.session_id]
