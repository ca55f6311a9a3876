"""A team's members and tasks. When the lead exits, the client deletes only the members' file."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from ...config.paths import file_name
from ...state import files
from ...state.codec import Json, items, number, string, table
from ...system.json_files import read_object
from ..facts import LEAD, Task, TeamConfig, TeamMember

T = TypeVar("T")
_KEPT = 4096
_parsed: dict[Path, tuple[files.Stamp | None, Any]] = {}


def _config(path: Path, fields: Json) -> TeamConfig | None:
    if not isinstance(fields.get("members"), list):
        return None
    members = (
        TeamMember(string(each.get("name")), string(each.get("model")), string(each.get("tmuxPaneId")))
        for each in map(table, items(fields.get("members")))
    )
    return TeamConfig(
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


def _read(paths: Iterable[Path], parse: Callable[[Path, Json], T | None]) -> list[T]:
    """A file that is caught half written keeps its last good content, and is read again next time."""
    paths = sorted(paths)
    if len(_parsed) > _KEPT:  # Most are then of files that the client has deleted.
        _parsed.clear()
    for path in paths:
        stamp = files.stamp(str(path))
        if _parsed.get(path, ((),))[0] != stamp and (fields := read_object(str(path))):
            _parsed[path] = (stamp, parse(path, fields))
    return [found for path in paths if (found := _parsed.get(path, (None, None))[1])]


def read_teams(profile: str) -> list[TeamConfig]:
    """Every live session has a team, and a lead that was killed leaves its team's file behind."""
    return _read(Path(profile, "teams").glob("*/config.json"), _config)


def read_tasks(profile: str, team: str) -> list[Task]:
    tasks = _read(Path(profile, "tasks", file_name(team)).glob("*.json"), _task)
    return sorted(tasks, key=lambda task: (len(task.id), task.id))
