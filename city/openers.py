"""Opens a folder, the editor or the browser on the user's desktop, without a shell."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from ..config.errors import CockpitError
from ..config.settings import Settings
from ..system.threads import in_thread

_FAILS_WITHIN_S = 1.5
# `click.launch` takes no environment, and its opener shares the caller's terminal, so it gets a process of
# its own. On Linux only `wait` yields the opener's exit status; on macOS it waits until the app is quit.
_LAUNCH = "import click, sys; sys.exit(click.launch(sys.argv[1], wait=sys.platform != 'darwin'))"


def editor_of(settings: Settings) -> list[str]:
    """The editor's command; empty if the editor is not installed."""
    with suppress(ValueError):
        words = [os.path.expanduser(word) for word in shlex.split(settings.city_editor)]
        return words if words and shutil.which(words[0]) else []
    return []


def _start(command: list[str], cwd: str, env: Mapping[str, str], failure: str) -> None:
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        command, cwd=cwd, env=env, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    try:
        if code := child.wait(_FAILS_WITHIN_S):
            raise CockpitError(f"{failure}, with exit status {code}")
    except subprocess.TimeoutExpired:
        in_thread("city", child.wait)


def show(target: str, env: Mapping[str, str]) -> None:
    """Opens a URL, or a folder given by its absolute path."""
    if shutil.which("wslview"):  # click does not know WSL's opener.
        _start(["wslview", target], "/", env, "wslview failed")
    else:
        failure = "open failed" if sys.platform == "darwin" else "xdg-open is not installed or failed"
        _start([sys.executable, "-P", "-c", _LAUNCH, target], "/", env, failure)


def edit(folder: str, env: Mapping[str, str], settings: Settings) -> None:
    if not (editor := editor_of(settings)):
        raise CockpitError(f"the editor {settings.city_editor!r} is not installed; set `city.editor`")
    _start([*editor, folder], folder, env, f"{editor[0]} failed")
