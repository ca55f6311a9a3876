"""`/cockpit`, as a small plugin: a skill, and a hook that answers for it before any model is called."""

import json
import os
import shlex
import shutil
from contextlib import suppress

from ..config import paths
from ..sources.json_files import read_object
from ..state import files
from .launchers import interpreter

_AUTHOR = {"name": "agent-cockpit"}
_SKILL = """\
---
name: cockpit
description: Open or close the agent-cockpit side pane
argument-hint: "[agents|diffs|context|turns|tree|inventory|team|all|close]"
disable-model-invocation: true
---
The hook that answers /cockpit did not run. Tell the user to run `cockpit doctor`, and do nothing else.
"""


def installed_folder() -> str:
    """Claude Code loads a plugin from here with no entry in its settings."""
    return f"{paths.profile()}/skills/cockpit"


def is_ours(folder: str) -> bool:
    return (read_object(f"{folder}/.claude-plugin/plugin.json") or {}).get("author") == _AUTHOR


def write(folder: str) -> None:
    """Leaves a folder alone that is somebody else's."""
    if os.path.lexists(folder) and not is_ours(folder):
        return
    answers = f"{shlex.quote(interpreter())} -P -m agent_cockpit.cli.slash 2>/dev/null; exit 0"
    hook = {
        "matcher": "^(cockpit:)?cockpit$",
        "hooks": [{"type": "command", "command": answers, "timeout": 15}],
    }
    manifest = {"name": "cockpit", "description": "The /cockpit command", "author": _AUTHOR}
    contents = {
        ".claude-plugin/plugin.json": json.dumps(manifest, indent=2) + "\n",
        "hooks/hooks.json": json.dumps({"hooks": {"UserPromptExpansion": [hook]}}, indent=2) + "\n",
        "skills/cockpit/SKILL.md": _SKILL,
    }
    for name, content in contents.items():
        files.replace(f"{folder}/{name}", content.encode())


def remove(folder: str) -> None:
    if is_ours(folder):
        shutil.rmtree(folder)
        with suppress(OSError):
            os.rmdir(os.path.dirname(folder))
