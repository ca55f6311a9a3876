"""Claude Code's own settings, in the layers that it reads them in."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from ..config import paths
from ..config.managed import is_managed, managed_files
from ..state import codec
from ..state.codec import Json, items, number, string, table
from ..state.context import is_on, token_count
from ..state.slow import ClientSettings
from ..text.clean import summary
from .checkouts import find_checkout
from .json_files import read_object

INLINE = "its --settings"  # In place of a path, for the JSON that the flag also takes.


def user_file(profile: str) -> str:
    return f"{profile}/settings.json"


def local_file(project: str) -> str:
    return f"{project}/.claude/settings.local.json"


def _local_files(project: str) -> list[str]:
    """The client also reads the main checkout's, from a subfolder or a worktree, and that one is stronger."""
    checkout = find_checkout(project)
    has_main = checkout and os.path.exists(f"{checkout.main}/.git")
    return [local_file(project), *([local_file(checkout.main)] if checkout and has_main else [])]


def settings_files(profile: str, project: str, given: str = "") -> list[str]:
    """From the weakest to the strongest. `given` is what `--settings` named."""
    of_project = [f"{project}/.claude/settings.json", *_local_files(project)] if project else []
    named = [os.path.join(project, given)] if given and not given.lstrip().startswith("{") else []
    return list(dict.fromkeys([user_file(profile), *of_project, *named, *managed_files()]))


def settings_layers(
    profile: str, project: str, given: str = "", read: Callable[[str], Json | None] = read_object
) -> dict[str, Json]:
    """By path, from the weakest to the strongest."""
    layers = {path: read(path) or {} for path in settings_files(profile, project, given)}
    with suppress(ValueError):
        layers[INLINE] = codec.loads(os.fsencode(given))
    return dict(sorted(layers.items(), key=lambda layer: is_managed(layer[0])))


def hook_silencers(layers: Mapping[str, Json]) -> list[tuple[str, str]]:
    """Each key that turns the user's hooks off, with the layer that decides it."""
    found: list[tuple[str, str]] = []
    managed = [path for path in layers if is_managed(path)]
    for key, places in (
        ("allowManagedHooksOnly", managed),
        ("strictPluginOnlyCustomization", managed),
        ("disableAllHooks", layers),
    ):
        for path in [each for each in places if layers[each].get(key) is not None][-1:]:
            found += [(key, path)] if layers[path][key] is True or "hooks" in items(layers[path][key]) else []
    return found


def option_that_silences(arguments: Sequence[str], env: Mapping[str, str]) -> str:
    """The flag or the variable with which a client runs none of the user's hooks; empty if it has none."""
    flags = (flag for flag in ("--bare", "--safe-mode", "--restricted") if flag in arguments)
    variables = (f"CLAUDE_CODE_{name}" for name in ("SIMPLE", "SAFE_MODE", "RESTRICTED"))
    return next(flags, "") or next((name for name in variables if is_on(env.get(name, ""))), "")


def state_file(profile: str) -> str:
    """The default profile's lies beside its folder, and not in it."""
    return f"{paths.home() if profile == paths.default_profile() else profile}/.claude.json"


def _older_preferences(profile: str) -> Json:
    """Before they moved into settings.json, these two were kept in `.claude.json`."""
    state = read_object(state_file(profile)) or {}
    return {key: state[key] for key in ("theme", "autoCompactEnabled") if key in state}


def read_client_settings(
    profile: str, project: str, given: str = "", autocompact: str = ""
) -> ClientSettings:
    settings = _merged([_older_preferences(profile), *settings_layers(profile, project, given).values()])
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
