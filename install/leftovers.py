"""Removes our own files, after the last uninstall."""

import shutil
from contextlib import suppress
from pathlib import Path

from ..config import paths
from ..config.errors import CockpitError
from ..state import files

# What only served an installed cockpit. The rest of the state folder is the history, and the backups.
_WORKING_FILES = (
    *("launchers", "installs", "gates", "up", "servers", "holds", "waiting"),
    *("keeper.lock", "budgets.lock", "guard.json", "city.json", "alerts.json", "errors.log", "errors.log.1"),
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
    with suppress(OSError):
        Path(paths.state_dir()).rmdir()


def kept() -> list[str]:
    """What an uninstall leaves, and a purge takes."""
    return [path for path in (paths.state_dir(), paths.config_file()) if files.stamp(path)]


def check_unused() -> None:
    for lock in Path(paths.state_dir()).glob("city-*.lock"):
        if files.is_locked(str(lock)):
            port = lock.stem.removeprefix("city-")
            raise CockpitError(
                f"the city on port {port} would write the history again. End it, and purge again"
            )


def purge() -> None:
    check_unused()
    _empty(Path(paths.state_dir()))
    _empty(Path(paths.cache_dir()))
    files.remove(paths.config_file())
    with suppress(OSError):  # The user may keep more in it.
        Path(paths.config_file()).parent.rmdir()
