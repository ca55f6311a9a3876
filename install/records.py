"""What we remember of each settings file that we are in, and the backups of those files."""

import hashlib
import json
import os
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from ..config import paths
from ..config.errors import CockpitError
from ..state import files

VERSION = 1


@dataclass(frozen=True)
class Record:
    settings: str  # With its symlinks followed, so that one file has one record.
    replaced_line: object = None
    original: str | None = None  # The name of its backup from before the install. None if we created it.
    created_folder: bool = False


def _folder() -> Path:
    return Path(paths.state_dir(), "installs")


def _key(settings: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(settings))).hexdigest()[:16]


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


def record_of(settings: str) -> Record | None:
    path = _folder() / f"{_key(settings)}.json"
    return _read(path) if path.exists() else None


def all_records() -> list[Record]:
    return [_read(path) for path in sorted(_folder().glob("*.json"))]


def save(record: Record) -> None:
    content = json.dumps({"v": VERSION, **asdict(record)}, indent=2) + "\n"
    files.replace(str(_folder() / f"{_key(record.settings)}.json"), content.encode())


def forget(settings: str) -> None:
    files.remove(str(_folder() / f"{_key(settings)}.json"))


def backups_dir() -> str:
    return f"{paths.state_dir()}/backups"


def back_up(settings: str, data: bytes) -> str:
    """Returns the backup's name. No backup ever replaces a different one."""
    digest = hashlib.sha256(data).hexdigest()[:8]
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{digest}-{os.path.basename(settings)}"
    files.replace(f"{backups_dir()}/{name}", data)
    return name
