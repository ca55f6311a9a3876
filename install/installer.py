"""Plans an install or an uninstall, so that it can be shown first, and carries it out."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace

from ..alerts.memory import recall
from ..config import paths
from ..config.errors import CockpitError
from ..config.user_files import write_whole
from ..keeper.control import stop_keeper
from ..model.known import live_sessions
from ..sources.client_settings import local_file, user_file
from ..sources.tmux_variable import server_of
from ..state import files
from ..tmux.server import Tmux, TmuxError
from ..tmux.tidy import tidy
from ..tmux.visited import visited
from . import entries, launchers, leftovers, records, slash_command
from .client_version import OLDEST_USABLE, Version, events_for, spelled
from .records import Record
from .settings_file import Document, SettingsFile


@dataclass(frozen=True)
class Change:
    file: SettingsFile
    document: Document
    data: bytes | None  # None: the file goes, since it was made for us and holds nothing else.

    @property
    def is_needed(self) -> bool:
        return self.document != self.file.document


def settings_path(project: str | None) -> str:
    return local_file(os.path.abspath(project)) if project else user_file(paths.profile())


def is_users(path: str) -> bool:
    """Only this install brings `/cockpit`: in a project's folder it would end up in git."""
    return path == settings_path(None)


def check_usable(version: Version | None) -> None:
    if version and version < OLDEST_USABLE:
        raise CockpitError(
            f"Claude Code {spelled(version)} cannot refresh a status line; "
            f"update it to {spelled(OLDEST_USABLE)} or later with `claude update`"
        )


def plan_install(path: str, version: Version | None) -> Change:
    check_usable(version)
    file = SettingsFile.read(path)
    events = events_for(version)
    if version is None:  # What an earlier install found the client to know, it still knows.
        events += [event for event in entries.our_hooks(file.document) if event not in events]
    try:
        document = entries.with_ours(
            file.document, events, launchers.command("statusline"), launchers.command("hook")
        )
    except CockpitError as error:
        raise CockpitError(f"{path}: {error}") from None
    return Change(file, document, file.spelling(document))


def plan_uninstall(path: str) -> Change:
    file, record = SettingsFile.read(path), records.record_of(path)
    document = entries.without_ours(file.document, record and record.replaced_line)
    return plan_return(file, document, record)


def plan_return(file: SettingsFile, document: Document, record: Record | None) -> Change:
    """To `document`, in the very bytes from before we came if it says the same as they did."""
    if record and record.original is None and not document:
        return Change(file, document, None)
    if record and record.original and document != file.document:
        with suppress(CockpitError):
            original = SettingsFile.read(f"{records.backups_dir()}/{record.original}")
            if original.data is not None and _essence(original.document) == _essence(document):
                return Change(file, original.document, original.data)
    return Change(file, document, file.spelling(document))


def _essence(document: Document) -> Document:
    """Without the empty entries that an install fills and an uninstall removes."""
    hooks: Document = document.get("hooks") or {}
    filled = {event: groups for event, groups in hooks.items() if groups}
    return {**document, "hooks": filled, "statusLine": document.get("statusLine")}


def back_up(change: Change) -> str | None:
    file = change.file
    if SettingsFile.read(file.path).data != file.data:
        raise CockpitError(f"{file.path} changed meanwhile, and was left as it is; run the command again")
    return None if file.data is None else records.back_up(file.path, file.data)


def install(change: Change) -> str | None:
    """Returns the name of the backup, if one was made."""
    backup = _install_settings(change)
    if is_users(change.file.path):
        slash_command.write(slash_command.installed_folder())
    return backup


def _install_settings(change: Change) -> str | None:
    path, before = change.file.path, change.file.document
    record = records.record_of(path)
    launchers.write()
    if not change.is_needed and record:
        return None
    backup = back_up(change)
    if record is None or not entries.holds_ours(before):
        is_new_folder = not os.path.isdir(os.path.dirname(path))
        record = Record(os.path.realpath(path), original=backup, created_folder=is_new_folder)
    if not entries.is_ours(before.get("statusLine")):
        record = replace(record, replaced_line=before.get("statusLine"))
    earlier = records.record_of(path)
    records.save(record)  # First, so that no crash can lose the line that we replace.
    try:
        if change.is_needed:
            write_whole(path, change.data or b"")
    except CockpitError:
        records.put_back(path, earlier)
        raise
    return backup


def uninstall(change: Change) -> str | None:
    """Returns the name of the backup, if one was made."""
    path, record = change.file.path, records.record_of(change.file.path)
    backup = back_up(change) if change.is_needed else None
    if change.is_needed and change.data is not None:
        write_whole(path, change.data)
    if is_users(path):
        slash_command.remove(slash_command.installed_folder())
    if change.is_needed and change.data is None:
        files.remove(os.path.realpath(path))
        if record and record.created_folder:
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))
    records.forget(path)
    if not other_installs() and not entries.runs_ours(change.document):
        launchers.remove()  # First, so that no further hook starts a keeper.
        stop_keeper()
        _leave_tmux()
        stop_keeper()  # A hook that was under way may have started another.
        leftovers.remove_working_files()
    return backup


def _leave_tmux() -> None:
    variables = (os.environ.get("TMUX", ""), *(known.tmux for known in live_sessions()))
    for socket in {*recall().servers, *visited(), *(server_of(each)[0] for each in variables)} - {""}:
        with suppress(TmuxError):  # It has ended.
            tidy(Tmux(socket))


def other_installs() -> list[str]:
    """The settings files that still run our launchers. One that we cannot read may."""
    known = [record.settings for record in records.all_records()]
    found: list[str] = []
    for path in dict.fromkeys([*known, os.path.realpath(settings_path(None))]):
        try:
            if entries.holds_ours(SettingsFile.read(path).document):
                found.append(path)
        except CockpitError:
            found += [path] if path in known else []
    return found
