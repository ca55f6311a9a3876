"""Puts the gate into Claude Code's user settings, and takes it out again.

The user's file is used because running sessions read it again, those of `cockpit up` included.
The link comes and goes with the gate, unless an install has brought it.
"""

import os
import shlex
from collections.abc import Iterable

from ..clients.claude.settings import user_file
from ..config import paths
from ..hooks.gate import TIMEOUT_S
from ..state import holds
from ..state.codec import Json, string, table
from ..state.holds import GATED_EVENTS
from . import entries, installer, launchers, plugin, records
from .records import GATES, Record
from .settings_file import Document, SettingsFile

MESSAGE = "cockpit budget"  # The client shows it while the gate waits.
_OTHERWISE = " || exit 0; "


def command() -> str:
    """The gate's command. While nothing is held, `sh` only tests for two files and exits."""
    everyone, client = (shlex.quote(holds.flag_path(name)) for name in (holds.EVERYONE, "p"))
    return (
        f'[ -e {everyone} ] || [ -e {client}"${{CLAUDE_PID:-$PPID}}" ]{_OTHERWISE}{launchers.command("gate")}'
    )


def is_gate(hook: object) -> bool:
    line = string(table(hook).get("command"))
    return line.startswith("[ -e ") and launchers.named_by(line.partition(_OTHERWISE)[2]) is not None


def has_gate(document: Document) -> bool:
    return bool(entries.our_hooks(document, is_gate))


def _hooks(document: Document) -> dict[str, list[Json]]:
    gate: Json = {"type": "command", "command": command(), "timeout": TIMEOUT_S, "statusMessage": MESSAGE}
    hooks = {event: [gate] for event in GATED_EVENTS}
    if not entries.our_hooks(document):  # Without the recorder, nothing else would start the keeper.
        wake = f"[ -e {shlex.quote(paths.budgets_file())} ]{_OTHERWISE}{launchers.command('wake')}"
        hooks["UserPromptSubmit"] = [gate, {"type": "command", "command": wake, "async": True}]
    return hooks


def add(profile: str) -> str | None:
    """Returns the path of the settings, if they had to be changed."""
    file, is_new_folder = SettingsFile.read(path := user_file(profile)), not os.path.isdir(profile)
    change = installer.planned(
        file, lambda: entries.with_hooks(file.document, _hooks(file.document), is_gate)
    )
    if not launchers.are_current():
        launchers.write()
    plugin.write(plugin.installed_folder(profile))  # For the sessions that start from now on.
    earlier = records.record_of(path, GATES)
    if not change.is_needed:
        records.save(earlier or Record(os.path.realpath(path), original=""), GATES)
        return None
    backup = installer.back_up(change)
    fresh = Record(os.path.realpath(path), None, backup, is_new_folder)
    installer.write_recorded(change, earlier if earlier and has_gate(file.document) else fresh, GATES)
    return path


def places(profiles: Iterable[str] = ()) -> list[str]:
    """The settings files that may have the gate. A linked one is named by its place in one of `profiles`."""
    known = {os.path.realpath(record.settings): record.settings for record in records.all_records(GATES)}
    known |= {real: path for path in map(user_file, profiles) if (real := os.path.realpath(path)) in known}
    return list((known | {os.path.realpath(own := user_file(paths.profile())): own}).values())


def remove(path: str) -> bool:
    """Returns whether the gate was there. If nothing else changed the file, it gets its old bytes back."""
    file, record = SettingsFile.read(path), records.record_of(path, GATES)
    if had := has_gate(file.document):
        change = installer.plan_return(file, entries.with_hooks(file.document, {}, is_gate), record)
        installer.back_up(change)
        installer.write(change)
    if (had or record) and not entries.holds_ours(file.document):
        plugin.remove(plugin.installed_folder(os.path.dirname(path)))
    installer.leave(path, record, GATES)
    return had
