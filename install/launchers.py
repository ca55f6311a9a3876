"""The small scripts that Claude Code runs, and the commands that name them.

A console script would cost `site` and `re` on every run. And a launcher of our own can be rewritten
for a new place or version of the package, with no change to anybody's settings.
"""

import compileall
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from ..config import paths, places
from ..state import files, upgrades

ENTRIES = {
    "statusline": "agent_cockpit.statusline.main",
    "hook": "agent_cockpit.hooks.recorder",
    "gate": "agent_cockpit.hooks.gate",
    "wake": "agent_cockpit.hooks.wake",
}
MARK = "/agent-cockpit/launchers/"  # In each command of ours.
PACKAGE_DIR = Path(__file__).absolute().parent.parent

_SCRIPT = """\
# Written by `cockpit install`. Does nothing once the package is gone.
import sys
package = sys.modules["agent_cockpit"] = type(sys)("agent_cockpit")
package.__path__ = [{places}]
try:
    from agent_cockpit.launch import launch
except ImportError:
    sys.exit()
launch({entry!a}, {cache!a})
"""


def launcher_path(name: str) -> str:
    return f"{paths.launchers_dir()}/{name}.py"


def interpreter() -> str:
    """This Python, by the shortest of its names: `python3.12` is gone after an upgrade, `python` is not."""
    exact = Path(sys.executable)
    aliases = (exact.with_name("python"), exact.with_name("python3"))
    return str(next((alias for alias in aliases if alias.exists() and alias.samefile(exact)), exact))


def is_temporary() -> bool:
    """Whether this Python is one that `uvx` or `pipx run` made for one run, and will clear away."""
    return bool(
        re.search(r"/uv/(archive|builds|environments)-v\d+/|/pipx/\.cache/|/\.cache/pipx/", sys.prefix)
    )


def guarded(python: str, launcher: str) -> str:
    # Python exits 2 for a missing script, and a hook that exits 2 blocks the agent.
    python, launcher = shlex.quote(python), shlex.quote(launcher)
    return f"[ -x {python} ] && [ -r {launcher} ] && exec {python} -I -S {launcher}; exit 0"


def command(name: str) -> str:
    return guarded(interpreter(), launcher_path(name))


def named_by(line: object) -> tuple[str, str] | None:
    """The interpreter and the launcher, if `line` is a command that any install of ours has written."""
    if not isinstance(line, str) or MARK not in line:
        return None
    try:
        words = shlex.split(line)
        return (words[2], words[7]) if line == guarded(words[2], words[7]) else None
    except (ValueError, IndexError):
        return None


def _script(entry: str) -> bytes:
    folders = [ascii(str(PACKAGE_DIR))]
    before, version, after = str(PACKAGE_DIR).rpartition("/python{}.{}/".format(*sys.version_info))
    if version:  # An environment that is rebuilt for a newer Python keeps its packages in a new folder.
        folders.insert(0, f'{before!a} + "/python%d.%d/" % sys.version_info[:2] + {after!a}')
    return _SCRIPT.format(places=", ".join(folders), entry=entry, cache=f"{paths.cache_dir()}/code").encode()


def are_current() -> bool:
    try:
        return all(files.read(launcher_path(name)) == _script(entry) for name, entry in ENTRIES.items())
    except OSError:
        return False


def write() -> None:
    if not files.stamp(paths.state_dir()):
        upgrades.note_done()  # There is nothing to clean.
    files.replace(f"{paths.launchers_dir()}/{places.FILE_NAME}", places.described())
    for name, entry in ENTRIES.items():
        files.replace(launcher_path(name), _script(entry))
    # uv leaves packages uncompiled. This module bundles the byte code of the others.
    compileall.compile_file(PACKAGE_DIR / "launch.py", quiet=2)


def remove() -> None:
    if os.path.isdir(paths.launchers_dir()):
        shutil.rmtree(paths.launchers_dir())
