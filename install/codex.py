"""Puts our hooks into Codex's hooks.json, and takes them out again."""

import os
import shlex

from ..clients.catalog import found_clients, usual_client
from ..clients.codex.client import Codex
from ..clients.codex.settings import HOLDING_EVENT, hooks_file, is_ours
from ..state.codec import Json
from . import entries, installer, launchers, records
from .gate import MESSAGE
from .installer import Change
from .records import CODEX, Record
from .settings_file import SettingsFile

_RECORDED = (
    *("SessionStart", "UserPromptSubmit", HOLDING_EVENT, "PreToolUse", "PermissionRequest", "PostToolUse"),
    *("SubagentStart", "SubagentStop", "Interrupt", "Stop"),
)
_HOLDS_S = 365 * 86400
TRUST = "Codex runs no hook until you trust it. It asks when it next starts; in one that runs, type /hooks."


def is_found() -> bool:
    return any(isinstance(each, Codex) for each in found_clients())


def is_alone() -> bool:
    """Whether the user has Codex, and no Claude Code."""
    return isinstance(usual_client(), Codex)


def path() -> str:
    return hooks_file(Codex().folder)


def _hook(role: str, **fields: object) -> Json:
    """The user's own shell runs it, and that may be fish. A hook that exits 2 would block the agent."""
    script, folder = shlex.quote(launchers.codex_script_path()), shlex.quote(Codex().folder)
    return {
        "type": "command",
        "command": f"test -r {script} && /bin/sh {script} {role} {folder} || true",
        **fields,
    }


def _hooks() -> dict[str, list[Json]]:
    in_background = {"async": True}
    hooks = {event: [_hook("record", **in_background)] for event in _RECORDED}
    hooks[HOLDING_EVENT].append(_hook("step", timeout=_HOLDS_S, statusMessage=MESSAGE))
    return hooks | {"PostModelRequest": [_hook("step", **in_background)]}


def plan_install() -> Change:
    file = SettingsFile.read(path())
    return installer.planned(file, lambda: entries.with_hooks(file.document, _hooks(), is_ours))


def plan_uninstall() -> Change:
    file = SettingsFile.read(path())
    document = entries.with_hooks(file.document, {}, is_ours)
    return installer.plan_return(file, document, records.record_of(file.path, CODEX))


def install(change: Change) -> str | None:
    """Returns the name of the backup, if one was made."""
    launchers.write()
    if not change.is_needed:
        return None
    backup, record = installer.back_up(change), records.record_of(change.path, CODEX)
    if not (record and entries.our_hooks(change.file.document, is_ours)):
        record = Record(
            os.path.realpath(change.path), None, backup, not os.path.isdir(os.path.dirname(change.path))
        )
    installer.write_recorded(change, record, CODEX)
    return backup


def uninstall(change: Change) -> str | None:
    backup = installer.back_up(change) if change.is_needed else None
    installer.write(change)
    installer.leave(change.path, records.record_of(change.path, CODEX), CODEX)
    return backup
