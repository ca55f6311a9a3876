"""Claude Code's own settings, in the layers that it reads them in."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from ...config import paths
from ...config.managed import is_managed, managed_files
from ...config.model_names import plain_name
from ...state import codec
from ...state.codec import Json, items, number, string, table
from ...state.context import is_on, token_count
from ...state.holds import GATED_EVENTS
from ...state.keeper_state import ClientSettings
from ...system.git.checkout import find_checkout
from ...system.json_files import read_object
from ...system.process import ClientProcess
from ...text.clean import summary
from .. import facts
from ..client import Setup
from ..records import SetupNote

GATE_MARK = "/agent-cockpit/launchers/gate.py"
INLINE = "its --settings"  # In place of a path, for the JSON that the flag also takes.
_SMALL_WINDOW, _HAS_SMALL_WINDOW = 200_000, r"(haiku|sonnet|opus)-4(-[0-6])?|3-.*"


def user_file(profile: str) -> str:
    return f"{profile}/settings.json"


def local_file(project: str) -> str:
    return f"{project}/.claude/settings.local.json"


def _local_files(project: str) -> list[str]:
    """In a subfolder or a worktree, the client also reads the main checkout's file, which is stronger."""
    checkout = find_checkout(project)
    if checkout and os.path.exists(f"{checkout.main}/.git"):
        return [local_file(project), local_file(checkout.main)]
    return [local_file(project)]


def settings_files(profile: str, project: str, given: str = "") -> list[str]:
    """From the weakest to the strongest. `given` is what `--settings` named."""
    of_project = [f"{project}/.claude/settings.json", *_local_files(project)] if project else []
    named = [os.path.join(project, given)] if given and not given.lstrip().startswith("{") else []
    return list(dict.fromkeys([user_file(profile), *of_project, *named, *managed_files()]))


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


def option_that_silences(process: ClientProcess | None) -> str:
    """The flag or the variable with which a client runs none of the user's hooks; empty if it has none.

    With no process, the answer is for a client that would be started in this environment.
    """
    arguments, env = (process.arguments, process.environment() or {}) if process else ([], os.environ)
    has_sources = any(each.startswith("--setting-sources") for each in arguments)
    if process and has_sources and "user" not in process.option("--setting-sources"):
        return "--setting-sources"
    flags = (flag for flag in ("--bare", "--safe-mode", "--restricted") if flag in arguments)
    variables = (f"CLAUDE_CODE_{name}" for name in ("SIMPLE", "SAFE_MODE", "RESTRICTED"))
    return next(flags, "") or next((name for name in variables if is_on(env.get(name, ""))), "")


def state_file(profile: str) -> str:
    """The default profile's file lies beside the profile's folder, not in it."""
    return f"{paths.home() if profile == paths.default_profile() else profile}/.claude.json"


class ClaudeSetup(Setup):
    """The inventory's modules are imported on demand: the keeper and a first frame need only the settings."""

    def files(self) -> list[str]:
        return settings_files(self.client.profile, self.project, self.option("--settings"))

    def layers(self, read: Callable[[str], Json | None] = read_object) -> dict[str, Json]:
        """By path, from the weakest to the strongest."""
        layers = {path: read(path) or {} for path in self.files()}
        with suppress(ValueError):
            layers[INLINE] = codec.loads(os.fsencode(self.option("--settings")))
        return dict(sorted(layers.items(), key=lambda layer: is_managed(layer[0])))

    def settings(self) -> ClientSettings:
        profile, windows = self.client.profile, dict[str, float]()
        state = read_object(state_file(profile)) or {}
        # These two keys were kept in `.claude.json` before they moved into settings.json.
        top = {key: state[key] for key in ("theme", "autoCompactEnabled") if key in state}
        for layer in self.layers().values():
            top |= layer
            for model, chosen in table(layer.get("modelSettings")).items():
                if window := number(table(chosen).get("autoCompactWindow")):
                    windows[model] = window
        theme = summary(string(top.get("theme")))
        if theme.startswith("custom:"):
            custom = read_object(f"{profile}/themes/{paths.file_name(theme.partition(':')[2])}.json")
            theme = summary(string(table(custom).get("base")))
        return ClientSettings(
            theme=theme,
            padding=int(number(table(top.get("statusLine")).get("padding"), 1000) or 0),
            auto_compact=top.get("autoCompactEnabled") is not False,
            window=number(top.get("autoCompactWindow")),
            model_windows=windows,
            window_flag=token_count(self.option("--autocompact")),
        )

    def hold_obstacle(self) -> str:
        if option := option_that_silences(self.process):
            cause = f"it was started with {option}, which" if self.process else option
            return f"{cause} leaves out your hooks"
        layers = self.layers()
        for key, path in hook_silencers(layers):
            return summary(f"{key} in {path} turns our hooks off", 400)
        hooks = (each for layer in layers.values() for each in table(layer.get("hooks")).items())
        gated = {event for event, groups in hooks if GATE_MARK.encode() in codec.dumps(groups)}
        if lacking := [event for event in GATED_EVENTS if event not in gated]:
            where = f"on {lacking[0]} in" if gated else "in"
            return summary(f"the hook that holds agents is not {where} {next(iter(layers))}", 400)
        return ""

    def context_window(self, model_id: str, tokens: float, variable: Callable[[str], str]) -> int:
        is_small = re.fullmatch(_HAS_SMALL_WINDOW, plain_name(model_id)) and tokens <= _SMALL_WINDOW
        return _SMALL_WINDOW if is_small or is_on(variable("CLAUDE_CODE_DISABLE_1M_CONTEXT")) else 1_000_000

    def permission_hooks(self, tool: str) -> list[bool]:
        from .inventory.programs import awaited_hooks

        return awaited_hooks(self, "PermissionRequest", tool)

    def has_hooks_after(self, tool: str) -> bool:
        from .inventory.programs import awaited_hooks

        return bool(awaited_hooks(self, "PostToolUse", tool))

    def weights(self, notes: Sequence[SetupNote]) -> list[facts.SetupWeight]:
        from .inventory.listings import listings_of

        return listings_of(tuple(notes)).weights()

    def inventory(self, notes: Sequence[SetupNote]) -> facts.Inventory:
        from .inventory.pieces import take_inventory

        return take_inventory(self, notes)

    def agent_origins(self) -> dict[str, str]:
        from .inventory.pieces import agent_origins

        return agent_origins(self)

    def count_context(self, session_id: str) -> facts.ContextCount:
        from .context_count import count_context

        return count_context(self, session_id)
