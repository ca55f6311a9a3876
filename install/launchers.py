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
from ..statusline import frames

ENTRIES = {
    "statusline": "agent_cockpit.statusline.main",
    "drawer": "agent_cockpit.statusline.drawer",
    "hook": "agent_cockpit.hooks.recorder",
    "gate": "agent_cockpit.hooks.gate",
    "step": "agent_cockpit.hooks.step",
    "wake": "agent_cockpit.hooks.wake",
    "codex": "agent_cockpit.clients.codex.hook",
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


def _through_the_shell(python: str, launcher: str) -> str:
    script = shlex.quote(f"{os.path.dirname(launcher)}/line.sh")
    return f"[ -r {script} ] && . {script}; {guarded(python, launcher)}"


def command(name: str) -> str:
    return (_through_the_shell if name == "statusline" else guarded)(interpreter(), launcher_path(name))


def is_quick(line: object) -> bool:
    """Whether our status line's command spares starting Python, which that of the first release does not."""
    named = named_by(line)
    return named is not None and line == _through_the_shell(*named)


def named_by(line: object) -> tuple[str, str] | None:
    """The interpreter and the launcher, if `line` is a command that any install of ours has written."""
    if not isinstance(line, str) or MARK not in line:
        return None
    try:
        words = shlex.split(line)
        named = (words[-6], words[-3].removesuffix(";"))
        return named if line in (guarded(*named), _through_the_shell(*named)) else None
    except (ValueError, IndexError):
        return None


def _script(entry: str) -> bytes:
    folders = [ascii(str(PACKAGE_DIR))]
    before, version, after = str(PACKAGE_DIR).rpartition("/python{}.{}/".format(*sys.version_info))
    if version:  # An environment that is rebuilt for a newer Python keeps its packages in a new folder.
        folders.insert(0, f'{before!a} + "/python%d.%d/" % sys.version_info[:2] + {after!a}')
    return _SCRIPT.format(places=", ".join(folders), entry=entry, cache=f"{paths.cache_dir()}/code").encode()


def _shell_script() -> bytes:
    """Without its comments, which a shell would read at every run."""
    places = {"folder": frames.folder(), "cache": paths.cache_dir(), "home": paths.home()}
    places |= {"python": interpreter(), "launcher": launcher_path("statusline")}
    inputs = ('"$c_session"'.join(map(shlex.quote, each.split("\0"))) for each in frames.inputs("\0"))
    values = {
        "INPUTS": " ".join(inputs),
        "ENV": frames.SEPARATOR.join(["", *(f"${name}" for name in frames.VARIABLES), ""]),
        "US": frames.SEPARATOR,
        "GS": frames.BETWEEN_FIELDS,
        "SLASH": frames.SLASH,
        "SLOTS": str(frames.SLOTS),
    }
    code = re.sub(r"(?m)^ *(#.*\n|\n)?", "", (PACKAGE_DIR / "statusline/line.sh").read_text("utf-8"))
    head = "".join(f"c_{name}={shlex.quote(place)}\n" for name, place in places.items())
    return os.fsencode(head + re.sub("@([A-Z]+)@", lambda found: values[found[1]], code))


def codex_script_path() -> str:
    return f"{paths.launchers_dir()}/codex.sh"


def _codex_script() -> bytes:
    """Codex asks for trust again when a hook's command changes, so the command names only this script."""
    python, launcher, rules = map(shlex.quote, (interpreter(), launcher_path("codex"), paths.budgets_file()))
    return os.fsencode(
        f'[ "$1" != step ] || [ -e {rules} ] || {{ read -r _; exit 0; }}\n'
        f'[ -x {python} ] && [ -r {launcher} ] && exec {python} -I -S {launcher} "$@" >/dev/null 2>&1\n'
    )


def _scripts() -> dict[str, bytes]:
    scripts = {launcher_path(name): _script(entry) for name, entry in ENTRIES.items()}
    return scripts | {
        f"{paths.launchers_dir()}/line.sh": _shell_script(),
        codex_script_path(): _codex_script(),
    }


def are_current() -> bool:
    try:
        return all(files.read(path) == script for path, script in _scripts().items())
    except OSError:
        return False


def write() -> None:
    if not files.stamp(paths.state_dir()):
        upgrades.note_done()  # There is nothing to clean.
    files.replace(f"{paths.launchers_dir()}/{places.FILE_NAME}", places.described())
    for path, script in _scripts().items():
        files.replace(path, script)
    # uv leaves packages uncompiled. Only launch.py needs compiling: it bundles the other modules.
    compileall.compile_file(PACKAGE_DIR / "launch.py", quiet=2)


def remove() -> None:
    if os.path.isdir(paths.launchers_dir()):
        shutil.rmtree(paths.launchers_dir())
