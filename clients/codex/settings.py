"""What Codex's settings say of its hooks and its context."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...config.reader import foreign_document
from ...state import files
from ...state.codec import Json, items, number, string, table
from ...system.json_files import read_object
from ..client import Setup

SCRIPT = "/agent-cockpit/launchers/codex.sh"  # In each command of ours.
HOLDING_EVENT = "PreModelRequest"
_COMPACTS_AT = 90 / 95  # Percent of the model's window, of which a rollout gives the second share.


def hooks_file(folder: str) -> str:
    return f"{folder}/hooks.json"


def is_ours(hook: object) -> bool:
    return SCRIPT in string(table(hook).get("command"))


@lru_cache(4)
def _settings_at(path: str, _stamp: object) -> Json:
    return foreign_document(path)


def _settings(folder: str) -> Json:
    return _settings_at(path := f"{folder}/config.toml", files.stamp(path))


def _our_places(folder: str) -> Iterator[str]:
    """How Codex names each of our hooks, after the name of their file."""
    for event, groups in table((read_object(hooks_file(folder)) or {}).get("hooks")).items():
        name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        for place, group in enumerate(items(groups)):
            hooks = enumerate(items(table(group).get("hooks")))
            yield from (f"hooks.json:{name}:{place}:{index}" for index, hook in hooks if is_ours(hook))


def why_no_hooks(folder: str) -> str:
    """Empty if our hooks run. We only read what the user has trusted, and never write it."""
    if not (places := list(_our_places(folder))):
        return "our hooks are not in Codex: run `cockpit install`"
    features = table((settings := _settings(folder)).get("features"))
    if features.get("hooks", features.get("codex_hooks")) is False:
        return "hooks are turned off in Codex's config.toml"
    own_file = files.stamp(hooks_file(folder))  # A project has a file of the same name.
    states = {
        key.rpartition("/")[2]: table(state)
        for key, state in table(table(settings.get("hooks")).get("state")).items()
        if files.stamp(key.rsplit(":", 3)[0]) == own_file
    }
    if all(states.get(each, {}).get("trusted_hash") and states[each].get("enabled", True) for each in places):
        return ""
    return "Codex runs our hooks only once you trust them: type /hooks in Codex"


class CodexSetup(Setup):
    def files(self) -> list[str]:
        return [hooks_file(self.client.folder)]

    def hold_obstacle(self) -> str:
        if self.option("--disable") == "hooks":
            return "it was started with --disable hooks"
        return why_no_hooks(self.client.folder)

    def compaction_point(self, window: float) -> float:
        chosen = number(_settings(self.client.folder).get("model_auto_compact_token_limit"))
        return min(chosen or window, round(window * _COMPACTS_AT))
