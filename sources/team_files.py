"""A team's members and its tasks. The client deletes the first when the lead exits, and keeps the second."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from ..config.paths import file_name
from ..state import files
from ..state.codec import Json, items, number, string, table
from .json_files import read_object

T = TypeVar("T")
LEAD = "team-lead"


@dataclass(frozen=True)
class Listed:
    name: str
    model: str
    pane: str  # `%1`, `in-process`, or empty.


@dataclass(frozen=True)
class Config:
    name: str
    lead_session: str  # Stale after a `/clear`.
    lead_pid: int
    created_at: float
    members: tuple[Listed, ...]  # Without the lead, and without those that have left.


@dataclass(frozen=True)
class Task:
    id: str
    subject: str
    status: str  # pending, in_progress or completed
    owner: str
    blocked_by: tuple[str, ...]


def _config(path: Path, fields: Json) -> Config | None:
    if not isinstance(fields.get("members"), list):
        return None
    members = (
        Listed(string(each.get("name")), string(each.get("model")), string(each.get("tmuxPaneId")))
        for each in map(table, items(fields.get("members")))
    )
    return Config(
        string(fields.get("name")) or path.parent.name,
        string(fields.get("leadSessionId")),
        int(number(table(fields.get("leadProcess")).get("pid"), 2**31 - 1) or 0),
        (number(fields.get("createdAt")) or 0) / 1000,
        tuple(member for member in members if member.name not in ("", LEAD) and member.pane != "leader"),
    )


def _task(path: Path, fields: Json) -> Task | None:
    if not string(fields.get("subject")) or fields.get("status") == "deleted":
        return None
    return Task(
        str(fields.get("id") or path.stem),
        string(fields.get("subject")),
        string(fields.get("status")) or "pending",
        string(fields.get("owner")),
        tuple(map(str, items(fields.get("blockedBy")))),
    )


class _Remembered(Generic[T]):
    """A file that is caught half written keeps its last good content, and is read again next time."""

    def __init__(self, parse: Callable[[Path, Json], T | None]) -> None:
        self._parse = parse
        self._known: dict[Path, tuple[files.Stamp | None, T | None]] = {}

    def read(self, paths: list[Path]) -> list[T]:
        for path in paths:
            stamp = files.stamp(str(path))
            if self._known.get(path, ((),))[0] != stamp and (fields := read_object(str(path))):
                self._known[path] = (stamp, self._parse(path, fields))
        return [found for path in paths if (found := self._known.get(path, (None, None))[1])]


class TeamFiles:
    def __init__(self) -> None:
        self._configs, self._tasks = _Remembered(_config), _Remembered(_task)

    def configs(self, profile: str) -> list[Config]:
        """Every live session has one, and a lead that was killed leaves its own behind."""
        return self._configs.read(sorted(Path(profile, "teams").glob("*/config.json")))

    def tasks(self, profile: str, team: str) -> list[Task]:
        paths = sorted(Path(profile, "tasks", file_name(team)).glob("*.json"))
        return sorted(self._tasks.read(paths), key=lambda task: (len(task.id), task.id))


def usual_name(session_id: str) -> str:
    """Of the team of the process that began with this session."""
    return f"session-{session_id[:8]}"
