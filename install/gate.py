"""Puts the gate into Claude Code's user settings, and takes it out again.

The user's file is the one that running sessions read again, those of `cockpit up` included.
"""

import os
import shlex
from contextlib import suppress

from ..config import paths
from ..config.errors import CockpitError
from ..config.user_files import write_whole
from ..hooks.gate import TIMEOUT_S
from ..sources.client_settings import user_file
from ..state import files, holds
from ..state.codec import Json, string, table
from ..state.holds import GATED_EVENTS
from . import entries, installer, launchers, records
from .client_version import events_for, installed_version
from .installer import Change
from .records import GATES, Record
from .settings_file import Document, SettingsFile

STATUS_MESSAGE = "cockpit budget"
_OTHERWISE = " || exit 0; "


def command() -> str:
    """While nothing is held, `sh` tests two names and is done."""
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
    recorded = entries.our_hooks(document)
    known = recorded or events_for(installed_version())
    gate: Json = {
        "type": "command",
        "command": command(),
        "timeout": TIMEOUT_S,
        "statusMessage": STATUS_MESSAGE,
    }
    hooks = {event: [gate] for event in GATED_EVENTS if event in known or event != "PostToolBatch"}
    if not recorded:  # Then nothing else would start the keeper for a later session.
        wake = f"[ -e {shlex.quote(paths.budgets_file())} ]{_OTHERWISE}{launchers.command('wake')}"
        hooks["UserPromptSubmit"] = [gate, {"type": "command", "command": wake, "async": True}]
    return hooks


def add(profile: str) -> str | None:
    """Returns the path of the settings, if they had to be changed."""
    file = SettingsFile.read(path := user_file(profile))
    try:
        document = entries.with_hooks(file.document, _hooks(file.document), is_gate)
    except CockpitError as error:
        raise CockpitError(f"{path}: {error}") from None
    if not launchers.are_current():
        launchers.write()
    change = Change(file, document, file.spelling(document))
    earlier = records.record_of(path, GATES)
    if not change.is_needed:
        records.save(earlier or Record(os.path.realpath(path), original=""), GATES)
        return None
    backup = installer.back_up(change)
    if not (earlier and has_gate(file.document)):
        records.save(Record(os.path.realpath(path), None, backup, not os.path.isdir(profile)), GATES)
    try:
        write_whole(path, change.data or b"")
    except CockpitError:
        records.put_back(path, earlier, GATES)
        raise
    return path


def places() -> list[str]:
    """The settings files that may have it."""
    known = [record.settings for record in records.all_records(GATES)]
    return list({os.path.realpath(path): path for path in [*known, user_file(paths.profile())]}.values())


def remove(path: str) -> bool:
    """Returns whether it was there. A file that nothing else has changed gets its very bytes back."""
    file, record = SettingsFile.read(path), records.record_of(path, GATES)
    if had := has_gate(file.document):
        change = installer.plan_return(file, entries.with_hooks(file.document, {}, is_gate), record)
        installer.back_up(change)
        if change.data is None:
            files.remove(os.path.realpath(path))
            if record and record.created_folder:
                with suppress(OSError):
                    os.rmdir(os.path.dirname(path))
        else:
            write_whole(path, change.data)
    records.forget(path, GATES)
    return had
