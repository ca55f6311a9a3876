"""The tmux servers into which a command has put something of ours, so that an uninstall finds them."""

import os
from contextlib import suppress
from pathlib import Path

from ..config import paths
from ..state import files
from .server import Tmux


def _folder() -> Path:
    return Path(paths.state_dir(), "servers")


def note_visit(tmux: Tmux) -> None:
    socket = "".join(tmux.run(["list-sessions", "-F", "#{socket_path}"])[:1])
    with suppress(OSError):
        files.replace(str(_folder() / paths.file_name(socket)), os.fsencode(socket))


def visited() -> list[str]:
    return [os.fsdecode(path.read_bytes()) for path in _folder().glob("_*")]
