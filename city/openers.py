"""Opens a folder, the editor or the browser on the person's desktop. No shell takes part."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

from ..config.errors import CockpitError
from ..config.settings import Settings

_FAILS_WITHIN_S = 1.0


def editor_of(settings: Settings) -> list[str]:
    """Empty if it is not installed."""
    with suppress(ValueError):
        words = [os.path.expanduser(word) for word in shlex.split(settings.city_editor)]
        return words if words and shutil.which(words[0]) else []
    return []


def _start(command: list[str], cwd: str, env: Mapping[str, str]) -> None:
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        command, cwd=cwd, env=env, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    try:
        if code := child.wait(_FAILS_WITHIN_S):
            raise CockpitError(f"{command[0]} failed, with exit status {code}")
    except subprocess.TimeoutExpired:
        threading.Thread(target=child.wait, daemon=True).start()


def show(target: str, env: Mapping[str, str]) -> None:
    """A folder, by its absolute path, or a URL."""
    names = ["open"] if sys.platform == "darwin" else ["wslview", "xdg-open"]
    if not (program := next(filter(shutil.which, names), None)):
        raise CockpitError(f"there is nothing to open it with: install {' or '.join(reversed(names))}")
    _start([program, target], "/", env)


def edit(folder: str, settings: Settings, env: Mapping[str, str]) -> None:
    if not (editor := editor_of(settings)):
        raise CockpitError(f"the editor {settings.city_editor!r} is not installed; set `city.editor`")
    _start([*editor, folder], folder, env)
