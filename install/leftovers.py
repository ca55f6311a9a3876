"""Removes our own files, after the last uninstall."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..config import paths
from ..config.errors import CockpitError
from ..state import files, running, upgrades

# What only served an installed cockpit. The rest of the state folder is the history, and the backups.
_WORKING_FILES = (
    *("launchers", "installs", "gates", "up", "servers", "holds", "waiting"),
    *("keeper.lock", "budgets.lock", "guard.json", "city.json", "alerts.json", "errors.log", "errors.log.1"),
    upgrades.MARK,
)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _empty(folder: Path) -> None:
    """It may be a link to another disk."""
    for path in folder.glob("*"):
        _remove(path)
    _remove(folder)


def remove_working_files() -> None:
    _empty(Path(paths.cache_dir()))
    for name in _WORKING_FILES:
        _remove(Path(paths.state_dir(), name))
    running.names()  # It sweeps the notes of processes that have ended.
    if not any(Path(paths.state_dir(), "history").glob("*.jsonl")):
        _remove(Path(paths.state_dir(), "history", "clock.json"))
    for folder in (
        Path(paths.state_dir(), "running"),
        Path(paths.state_dir(), "history"),
        Path(paths.state_dir()),
    ):
        with suppress(OSError):
            folder.rmdir()


def kept() -> list[str]:
    """What an uninstall leaves, and a purge takes."""
    return [path for path in (paths.state_dir(), paths.config_file()) if files.stamp(path)]


def check_unused() -> None:
    if named := [name.partition(" ") for name in running.names()]:
        which = ", ".join(f"`{command}` (process {pid})" for pid, _, command in named)
        raise CockpitError(f"{which} would write the history again. End that, and purge again")


def purge() -> None:
    _empty(Path(paths.state_dir()))
    _empty(Path(paths.cache_dir()))
    files.remove(paths.config_file())
    with suppress(OSError):  # The user may keep more in it.
        Path(paths.config_file()).parent.rmdir()
