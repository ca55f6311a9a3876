"""Claude Code's own settings, in the layers that it reads them in."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from ..config import paths
from ..state import codec
from ..state.codec import Json, number, string, table
from ..state.context import token_count
from ..state.slow import ClientSettings
from ..text.clean import summary
from .json_files import read_object

MANAGED = (
    "/Library/Application Support/ClaudeCode/managed-settings.json"
    if sys.platform == "darwin"
    else "/etc/claude-code/managed-settings.json"
)


def user_file(profile: str) -> str:
    return f"{profile}/settings.json"


def local_file(project: str) -> str:
    return f"{project}/.claude/settings.local.json"


def settings_files(profile: str, project: str, given: str = "") -> list[str]:
    """From the weakest to the strongest. `given` is what `--settings` named."""
    of_project = [f"{project}/.claude/settings.json", local_file(project)] if project else []
    named = [os.path.join(project, given)] if given and not given.lstrip().startswith("{") else []
    return list(dict.fromkeys([user_file(profile), *of_project, *named, MANAGED]))


def _older_preferences(profile: str) -> Json:
    """Before they moved into settings.json, these two were kept in `.claude.json`."""
    folder = paths.home() if profile == f"{paths.home().rstrip('/')}/.claude" else profile
    state = read_object(f"{folder}/.claude.json") or {}
    return {key: state[key] for key in ("theme", "autoCompactEnabled") if key in state}


def read_client_settings(
    profile: str, project: str, given: str = "", autocompact: str = ""
) -> ClientSettings:
    layers = [
        _older_preferences(profile),
        *(read_object(path) or {} for path in settings_files(profile, project, given)),
    ]
    with suppress(ValueError):  # `--settings` takes JSON as well as a path.
        layers.insert(-1, codec.loads(os.fsencode(given)))
    settings = _merged(layers)
    settings.window_flag = token_count(autocompact)
    if settings.theme.startswith("custom:"):
        custom = read_object(f"{profile}/themes/{paths.file_name(settings.theme.partition(':')[2])}.json")
        settings.theme = summary(string((custom or {}).get("base")))
    return settings


def _merged(layers: Iterable[Json]) -> ClientSettings:
    top: Json = {}
    windows: dict[str, float] = {}
    for layer in layers:
        top |= layer
        for model, chosen in table(layer.get("modelSettings")).items():
            if window := number(table(chosen).get("autoCompactWindow")):
                windows[model] = window
    return ClientSettings(
        theme=summary(string(top.get("theme"))),
        padding=int(number(table(top.get("statusLine")).get("padding"), 1000) or 0),
        auto_compact=top.get("autoCompactEnabled") is not False,
        window=number(top.get("autoCompactWindow")),
        model_windows=windows,
    )
