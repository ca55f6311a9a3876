"""Claude Code's registry of its live sessions: the only place that knows when a dialog closes."""

from dataclasses import dataclass

from ..state.codec import number, string
from ..text.clean import summary
from .json_files import read_object


@dataclass(frozen=True)
class Entry:
    status: str  # idle, busy, waiting or shell; empty at first
    status_at: float
    waiting_for: str


def entry_path(profile: str, pid: int) -> str:
    return f"{profile}/sessions/{pid}.json"


def read_entry(path: str) -> Entry | None:
    fields = read_object(path)
    if fields is None:
        return None
    milliseconds = number(fields.get("statusUpdatedAt")) or number(fields.get("updatedAt")) or 0
    return Entry(
        summary(string(fields.get("status"))), milliseconds / 1000, summary(string(fields.get("waitingFor")))
    )
