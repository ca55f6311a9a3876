"""The arguments that give one run of Claude Code our hooks, line and command, with nothing installed."""

import json
import os

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..state.codec import table
from . import entries, launchers, slash_command
from .client_version import Version, events_for
from .installer import check_usable
from .settings_file import Document, SettingsFile


def _their_settings(given: str) -> Document:
    if not given.lstrip().startswith("{"):
        file = SettingsFile.read(given)
        if file.data is None:
            raise CockpitError(f"--settings {given}: there is no such file")
        return file.document
    try:
        return table(json.loads(given))
    except ValueError as error:
        raise CockpitError(f"--settings is not valid JSON: {error}") from None


def client_arguments(arguments: list[str], version: Version | None) -> list[str]:
    """The client takes one `--settings`, so ours are added to a copy of the user's."""
    check_usable(version)
    rest, given, words = list[str](), "", iter(arguments)
    for word in words:
        if word == "--settings" or word.startswith("--settings="):
            given = word.partition("=")[2] or next(words, "")
        else:
            rest += [word, *words] if word == "--" else [word]
    launchers.write()
    theirs, events = _their_settings(given) if given else {}, events_for(version)
    document = entries.with_ours(theirs, events, launchers.command("statusline"), launchers.command("hook"))
    source = given if given.lstrip().startswith("{") else given and os.path.abspath(given)
    path = f"{paths.state_dir()}/up/settings{source and paths.file_name(source)}.json"
    files.replace(path, json.dumps(document, indent=2).encode())
    if slash_command.is_ours(slash_command.installed_folder()):
        return ["--settings", path, *rest]
    slash_command.write(plugin := f"{paths.state_dir()}/up/plugin")
    return ["--plugin-dir", plugin, "--settings", path, *rest]
