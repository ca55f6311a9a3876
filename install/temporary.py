"""The arguments that give one run of Claude Code our hooks, line and command, with nothing installed."""

import json
import os
import re

from ..clients.claude.settings import user_file
from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..state.codec import table
from . import entries, interval, launchers, plugin, records
from .client_version import Version, check_supported, events_for
from .settings_file import Document, SettingsFile

# What a session gives its tools. A client that inherits them takes itself for that session's child.
OF_ANOTHER_SESSION = (
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "AI_AGENT", "CLAUDE_CODE_ENTRYPOINT"),
    *("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_CHILD_SESSION"),
    *("CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"),
    *("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
)


def prompt_arguments(prompt: str) -> list[str]:
    """The last arguments. Even after `--`, the client takes a word such as `update` for its subcommand."""
    return ["--", f"{prompt} " if re.fullmatch(r"[a-z-]+", prompt) else prompt] if prompt.strip() else []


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


def _users_own_interval_s() -> object:
    """Our settings are stronger than the user's, so they must repeat it."""
    try:
        return interval.users_own_s(SettingsFile.read(user_file(paths.profile())))
    except CockpitError:  # The client says what is wrong with that file.
        return None


def client_arguments(arguments: list[str], version: Version | None) -> list[str]:
    """The client's arguments. It takes only one `--settings`, so ours are added to a copy of the user's."""
    check_supported(version)
    rest, given, words = list[str](), "", iter(arguments)
    for word in words:
        if word == "--settings" or word.startswith("--settings="):
            given = word.partition("=")[2] or next(words, "")
        else:
            rest += [word, *words] if word == "--" else [word]
    launchers.write()
    theirs, events = _their_settings(given) if given else {}, events_for(version)
    line, hook = map(launchers.command, ("statusline", "hook"))
    interval_s = interval.of_our_line_s(theirs) or _users_own_interval_s()
    interval_s = interval_s or interval.suitable_s(plugin.up_folder(), version)
    document = entries.with_ours(theirs, events, line, hook, interval_s)
    source = given if given.lstrip().startswith("{") else given and os.path.abspath(given)
    path = f"{paths.up_dir()}/settings{source and paths.file_name(source)}.json"
    files.replace(path, json.dumps(document, indent=2).encode())
    if plugin.is_ours(installed := plugin.installed_folder()) and records.record_of(
        user_file(paths.profile())
    ):
        plugin.write(installed, version)
        return ["--settings", path, *rest]
    folders = plugin.write(plugin.up_folder(), version)
    return [*(word for each in folders for word in ("--plugin-dir", each)), "--settings", path, *rest]
