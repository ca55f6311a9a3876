"""What we remember of each settings file that we have changed, and the backups of those files."""

import hashlib
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from ..config import paths
from ..config.errors import CockpitError
from ..state import files

VERSION = 1
INSTALLS, GATES = "installs", "gates"  # A file can have our lines, the gate, or both.
CODEX = "codex"


class Record(NamedTuple):
    settings: str  # With its symlinks followed, so that one file has one record.
    replaced_line: object = None
    original: str | None = None  # The name of the backup from before the install. None if we made the file.
    created_folder: bool = False
    interval_s: int = 1  # That we last chose for the status line. Any other is the user's, and stays.


def _read(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("v") != VERSION:
            raise CockpitError(f"{path} was written by a newer agent-cockpit; upgrade this one")
        return Record(**fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise CockpitError(
            f"{path} is damaged. Delete it and try again; a status line that we replaced "
            f"is still in the backups in {backups_dir()}"
        ) from None


def _path(settings: str, kind: str) -> Path:
    key = hashlib.sha256(os.fsencode(os.path.realpath(settings))).hexdigest()[:16]
    return Path(paths.state_dir(), kind, f"{key}.json")


def record_of(settings: str, kind: str = INSTALLS) -> Record | None:
    path = _path(settings, kind)
    return _read(path) if path.exists() else None


def all_records(kind: str = INSTALLS) -> list[Record]:
    return [_read(path) for path in sorted(Path(paths.state_dir(), kind).glob("*.json"))]


def save(record: Record, kind: str = INSTALLS) -> None:
    content = json.dumps({"v": VERSION, **record._asdict()}, indent=2) + "\n"
    files.replace(str(_path(record.settings, kind)), content.encode())


def forget(settings: str, kind: str = INSTALLS) -> None:
    files.remove(str(_path(settings, kind)))


def backups_dir() -> str:
    return f"{paths.state_dir()}/backups"


def back_up(settings: str, data: bytes) -> str:
    """Returns the backup's name. No backup ever replaces a different one."""
    digest = hashlib.sha256(data).hexdigest()[:8]
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{digest}-{os.path.basename(settings)}"
    files.replace(f"{backups_dir()}/{name}", data)
    return name
