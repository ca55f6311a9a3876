"""Our plugins: the link, and `/cockpit`, which is a skill with a hook that answers before any model does."""

import json
import os
import shlex
import shutil
from contextlib import suppress
from itertools import starmap

from ..config import paths
from ..sessions.ref import SessionRef, live_sessions
from ..state import files, steps
from ..system.json_files import read_object
from . import launchers
from .client_version import Version

# The second plugin, hooks/tries.ts. The client loads by name, and it has to come after the link.
_TRIES, _TRIES_FROM = "-dialogs", (2, 1, 358)
_AUTHOR = {"name": "agent-cockpit"}
_SKILL = """\
---
name: cockpit
description: Open or close the agent-cockpit side pane
argument-hint: "[agents|diffs|context|turns|tree|inventory|team|sessions|all|close|raise USD|resume]"
disable-model-invocation: true
---
The hook that answers /cockpit did not run. Tell the user to run `cockpit doctor`, and do nothing else.
"""


def installed_folder(profile: str = "") -> str:
    """Claude Code loads a plugin from here with no entry in its settings."""
    return f"{profile or paths.profile()}/skills/cockpit"


def up_folder() -> str:
    return f"{paths.up_dir()}/plugin"


def is_ours(folder: str) -> bool:
    return (read_object(f"{folder}/.claude-plugin/plugin.json") or {}).get("author") == _AUTHOR


def may_write(folder: str) -> bool:
    return is_ours(folder) or not os.path.lexists(folder)


def _plugin(
    name: str, description: str, modules: tuple[str, ...], hooks: dict[str, object]
) -> dict[str, str]:
    """The client loads the first of the `modules`, which imports the others."""
    manifest = {"name": name, "description": description, "author": _AUTHOR}
    return {
        ".claude-plugin/plugin.json": json.dumps(manifest, indent=2) + "\n",
        **{
            f"hooks/{each}": (launchers.PACKAGE_DIR / "hooks" / each).read_text("utf-8")
            for each in modules[::-1]
        },
        "hooks/hooks.json": json.dumps({"hooks": hooks, "modules": [f"./{modules[0]}"]}, indent=2) + "\n",
    }


def _link() -> dict[str, str]:
    slash = [launchers.interpreter(), "-P", "-m", "agent_cockpit.cli.slash"]
    answers = {"type": "command", "command": f"{shlex.join(slash)} 2>/dev/null; exit 0", "timeout": 15}
    places = {
        "rulesFile": paths.budgets_file(),
        "stepsFolder": steps.steps_dir(),
        "linksFolder": steps.links_dir(),
        "reviewsFolder": paths.reviews_dir(),
        "stepCommand": ["/bin/sh", "-c", launchers.command("step")],
        "slashCommand": slash,
    }
    modules = ("link.ts", "inbox.ts", "dialogs.ts", "line.ts", "shared.ts")
    expansion = [{"matcher": "^(cockpit:)?cockpit$", "hooks": [answers]}]
    return {
        "hooks/places.ts": "".join(f"export const {name} = {json.dumps(places[name])};\n" for name in places),
        **_plugin("cockpit", "Budgets, answers and /cockpit", modules, {"UserPromptExpansion": expansion}),
        "skills/cockpit/SKILL.md": _SKILL,
    }


def _tries() -> dict[str, str]:
    return _plugin("cockpit-dialogs", "Lets cockpit answer an agent's dialog", ("tries.ts", "shared.ts"), {})


def _planned(folder: str, version: Version | None) -> dict[str, dict[str, str]]:
    """Each folder with its files. With no `version`, the second plugin stays as it is, there or not."""
    has_tries = version >= _TRIES_FROM if version else is_ours(folder + _TRIES)
    return {folder: _link()} | ({folder + _TRIES: _tries()} if has_tries else {})


def _holds(folder: str, texts: dict[str, str]) -> bool:
    with suppress(OSError):
        return all(files.read(f"{folder}/{name}") == text.encode() for name, text in texts.items())
    return False


def is_current(folder: str, version: Version | None = None) -> bool:
    return all(starmap(_holds, _planned(folder, version).items()))


def write(folder: str, version: Version | None = None) -> list[str]:
    """Returns the folders, in the order to load them in. Leaves alone one that is somebody else's."""
    if not may_write(folder):
        return []
    planned = _planned(folder, version)
    files.make_folder(steps.links_dir())  # It tells a client's first run of the line that a link may come.
    for each, texts in planned.items():
        if may_write(each) and not _holds(each, texts):
            for name, text in texts.items():
                files.replace(f"{each}/{name}", text.encode())
    if len(planned) == 1 and is_ours(folder + _TRIES):
        shutil.rmtree(folder + _TRIES)
    return list(planned)


def remove(folder: str) -> None:
    if ours := list(filter(is_ours, (folder, folder + _TRIES))):
        for each in ours:
            shutil.rmtree(each)
        _forget_links(profile=os.path.dirname(os.path.dirname(folder)))
        with suppress(OSError):
            os.rmdir(os.path.dirname(folder))


def _forget_links(profile: str) -> None:
    """The profile's running clients unload the link too, but for those that `cockpit up` gave a copy."""

    def keeps_it(ref: SessionRef) -> bool:
        arguments = process.arguments if (process := ref.process()) else []
        is_another = os.path.realpath(ref.profile) != os.path.realpath(profile)
        return is_another or up_folder() in arguments

    for pid in set(steps.linked_pids()) - {ref.pid for ref in live_sessions() if keeps_it(ref)}:
        steps.remove_link(pid)
