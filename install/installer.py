"""Plans an install or an uninstall, so that it can be shown first, and carries it out."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ..alerts.sent_log import load_sent_log
from ..clients.claude.settings import local_file, user_file
from ..config import paths
from ..config.errors import CockpitError
from ..config.user_files import write_whole
from ..keeper.control import stop_keeper
from ..sessions.ref import live_sessions
from ..state import files
from ..system.tmux_env import server_of
from ..tmux.cleanup import tidy
from ..tmux.server import Tmux, TmuxError, remembered_sockets
from . import entries, interval, launchers, plugin, purge, records
from .client_version import Version, check_supported, events_for
from .records import Record
from .settings_file import Document, SettingsFile


class Change(NamedTuple):
    file: SettingsFile
    document: Document
    data: bytes | None  # None if the file is to be removed: we made it, and it holds nothing else.

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def is_needed(self) -> bool:
        return self.document != self.file.document


def settings_path(project: str | None) -> str:
    return local_file(os.path.abspath(project)) if project else user_file(paths.profile())


def is_users(path: str) -> bool:
    """Only the user's own settings bring `/cockpit`, which git would track in a project."""
    return path == settings_path(None)


def interval_for(path: str, version: Version | None) -> int:
    """With no `version`, it stays as it was chosen."""
    if version is None and (record := records.record_of(path)):
        return record.interval_s
    return interval.suitable_s(plugin.installed_folder() * is_users(path), version)


def plan_install(path: str, version: Version | None) -> Change:
    check_supported(version)
    file = SettingsFile.read(path)
    events = events_for(version)
    if version is None:  # Keep the events that an earlier install found the client to know.
        events += [event for event in entries.our_hooks(file.document) if event not in events]
    line, hook = map(launchers.command, ("statusline", "hook"))
    interval_s = interval.users_own_s(file) or interval_for(path, version)
    return planned(file, lambda: entries.with_ours(file.document, events, line, hook, interval_s))


def planned(file: SettingsFile, changed: Callable[[], Document]) -> Change:
    try:
        document = changed()
    except CockpitError as error:
        raise CockpitError(f"{file.path}: {error}") from None
    return Change(file, document, file.spelling(document))


def plan_uninstall(path: str) -> Change:
    file, record = SettingsFile.read(path), records.record_of(path)
    document = entries.without_ours(file.document, record and record.replaced_line)
    return plan_return(file, document, record)


def plan_return(file: SettingsFile, document: Document, record: Record | None) -> Change:
    """A change to `document`. If the backup from before the install says the same, its bytes are used."""
    if record and record.original is None and not document:
        return Change(file, document, None)
    if record and record.original and document != file.document:
        with suppress(CockpitError):
            original = SettingsFile.read(f"{records.backups_dir()}/{record.original}")
            if original.data is not None and _essence(original.document) == _essence(document):
                return Change(file, original.document, original.data)
    return Change(file, document, file.spelling(document))


def _essence(document: Document) -> Document:
    """The document without the empty entries that an install fills and an uninstall removes."""
    hooks: Document = document.get("hooks") or {}
    filled = {event: groups for event, groups in hooks.items() if groups}
    return {**document, "hooks": filled, entries.LINE: document.get(entries.LINE)}


def back_up(change: Change) -> str | None:
    file = change.file
    if SettingsFile.read(file.path).data != file.data:
        raise CockpitError(f"{file.path} changed meanwhile, and was left as it is; run the command again")
    return None if file.data is None else records.back_up(file.path, file.data)


def install(change: Change, version: Version | None = None) -> str | None:
    """Returns the name of the backup, if one was made."""
    path, before = change.path, change.file.document
    record, backup = records.record_of(path), None
    launchers.write()
    if change.is_needed or not record:
        backup = back_up(change)
        if record is None or not entries.holds_ours(before):
            is_new_folder = not os.path.isdir(os.path.dirname(path))
            record = Record(os.path.realpath(path), original=backup, created_folder=is_new_folder)
        if not entries.is_ours(before.get(entries.LINE)):
            record = record._replace(replaced_line=before.get(entries.LINE))
        write_recorded(change, record._replace(interval_s=interval_for(path, version)), records.INSTALLS)
    if is_users(path):
        plugin.write(plugin.installed_folder(), version)
    return backup


def write_recorded(change: Change, record: Record, kind: str) -> None:
    """Saves the record first, so that no crash can lose the line that we replace."""
    path, earlier = change.path, records.record_of(change.path, kind)
    records.save(record, kind)
    try:
        write(change)
    except CockpitError:
        if earlier:
            records.save(earlier, kind)
        else:
            records.forget(path, kind)
        raise


def write(change: Change) -> None:
    if change.is_needed and change.data is None:
        files.remove(os.path.realpath(change.path))
    elif change.is_needed:
        write_whole(change.path, change.data or b"")


def leave(path: str, record: Record | None, kind: str) -> None:
    """Forgets the settings file, and removes its folder if we made that folder and it is empty."""
    if record and record.created_folder:
        with suppress(OSError):
            os.rmdir(os.path.dirname(path))
    records.forget(path, kind)


def uninstall(change: Change) -> str | None:
    """Returns the name of the backup, if one was made."""
    path, record = change.path, records.record_of(change.path)
    backup = back_up(change) if change.is_needed else None
    write(change)
    if is_users(path):
        plugin.remove(plugin.installed_folder())
    leave(path, record, records.INSTALLS)
    if not other_installs() and not entries.runs_ours(change.document):
        launchers.remove()  # First, so that no further hook starts a keeper.
        stop_keeper()
        _leave_tmux()
        stop_keeper()  # A hook that was under way may have started another.
        purge.remove_working_files()
    return backup


def _leave_tmux() -> None:
    variables = (os.environ.get("TMUX", ""), *(ref.tmux for ref in live_sessions()))
    sockets = {*load_sent_log().servers, *remembered_sockets(), *(server_of(each)[0] for each in variables)}
    for socket in sockets - {""}:
        with suppress(TmuxError):  # It has ended.
            tidy(Tmux(socket))


def other_installs() -> list[str]:
    """The settings files that still run our launchers. A recorded file that cannot be read counts too."""
    known = [record.settings for record in records.all_records()]
    found: list[str] = []
    for path in dict.fromkeys([*known, os.path.realpath(settings_path(None))]):
        try:
            if entries.holds_ours(SettingsFile.read(path).document):
                found.append(path)
        except CockpitError:
            found += [path] if path in known else []
    return found + [
        each.settings for each in records.all_records(records.CODEX) if os.path.exists(each.settings)
    ]
