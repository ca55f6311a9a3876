"""Cleans, once, the text that an earlier version stored. The first command or keeper runs it."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..config import paths
from ..config.errors import CockpitError
from ..guard.rules import keep_last_good, read_rules
from ..history.access import open_history
from ..history.index.database import database_path
from ..history.index.ledger import RecordFile
from ..state import codec, files, upgrades
from ..state.codec import items, table
from ..state.log import log
from ..system.json_files import read_object
from ..system.rewriting import rewrite_lines
from ..text.redact import redact

# The fields of our files that hold what the user or a model wrote.
_TEXTS = (
    *("text", "cause", "error", "reason", "outcome", "title", "name", "session_name", "nickname"),
    *("asked", "role", "doing", "subject", "command_output"),
)


def _cleaned(value: object, key: str = "") -> Any:
    if isinstance(value, str):
        return redact(value) if key in _TEXTS else value
    if fields := table(value):
        return {name: _cleaned(each, name) for name, each in fields.items()}
    return [_cleaned(each) for each in items(value)] or value


def _clean_files() -> None:
    state, cache = Path(paths.state_dir()), Path(paths.cache_dir())
    for path in (*state.glob("journals/*.jsonl"), paths.actions_log()):
        rewrite_lines(str(path), _cleaned)
    for path in (
        *state.glob("snapshots/*.json"),
        *state.glob("notes/*.json"),
        *cache.glob("sessions/*/*.json"),
    ):
        if (document := read_object(str(path))) and (cleaned := _cleaned(document)) != document:
            files.replace(str(path), codec.dumps(cleaned) + b"\n")
    for path in state.glob("errors.log*"):
        lines = path.read_text(errors="replace").split("\n")
        files.replace(str(path), "\n".join(map(redact, lines)).encode())
    shutil.rmtree(cache / "replays", ignore_errors=True)  # Copies of transcripts, left by a killed replay.


def upgrade() -> None:
    """Cleans the stored files. If that fails, the next command tries again."""
    try:
        _clean_files()
        with suppress(CockpitError):
            keep_last_good(read_rules())
        if files.stamp(RecordFile("ledger").path) or files.stamp(database_path()):
            open_history()
        upgrades.note_done()
    except (CockpitError, OSError) as error:
        log("upgrade", str(error))


if __name__ == "__main__":
    upgrade()
