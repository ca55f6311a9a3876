"""Removes our own files, after the last uninstall."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..config import paths
from ..config.errors import CockpitError
from ..state import files, running, upgrades

# Files that only an installed cockpit needs. The rest of the state folder is the history and the backups.
_WORKING_FILES = (
    *("launchers", "installs", "gates", "codex", "up", "servers", "holds", "waiting", "steps", "links"),
    *(
        "keeper.lock",
        "keeper.bell",
        "budgets.lock",
        "guard.json",
        "city.json",
        "alerts.json",
        "errors.log",
        "errors.log.1",
    ),
    upgrades.MARK,
)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _empty(folder: Path) -> None:
    """Removes a folder's contents first, because the folder may be a link to another disk."""
    for path in folder.glob("*"):
        _remove(path)
    _remove(folder)


def remove_working_files() -> None:
    _empty(Path(paths.cache_dir()))
    state = Path(paths.state_dir())
    for name in _WORKING_FILES:
        _remove(state / name)
    running.names()  # It removes the notes of processes that have ended.
    if not any(state.glob("history/*.jsonl")):
        _remove(state / "history/clock.json")
    for folder in (state / "running", state / "history", state):
        with suppress(OSError):
            folder.rmdir()


def kept_folders() -> list[str]:
    """What an uninstall leaves, and a purge takes."""
    return [path for path in (paths.state_dir(), paths.config_file()) if files.stamp(path)]


def check_unused() -> None:
    if named := [name.partition(" ") for name in running.names()]:
        which = ", ".join(f"`{command}` (process {pid})" for pid, _, command in named)
        raise CockpitError(f"{which} would write the history again. End that, and purge again")


def purge_files() -> None:
    _empty(Path(paths.state_dir()))
    _empty(Path(paths.cache_dir()))
    files.remove(paths.config_file())
    with suppress(OSError):  # The user may keep more in it.
        Path(paths.config_file()).parent.rmdir()
