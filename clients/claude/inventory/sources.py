"""The places that a project's Claude Code takes its pieces from: settings, plugins and marketplaces."""

import os
from dataclasses import dataclass

from ....config.managed import is_managed
from ....state import files
from ....state.codec import Json, items, string, table
from ....system.json_files import read_object
from ....system.listing import names_in
from ..settings import ClaudeSetup, hook_silencers, state_file, user_file


@dataclass(frozen=True)
class Plugin:
    name: str
    marketplace: str
    scope: str
    folder: str
    manifest: Json
    enabled: bool
    version: str = ""
    description: str = ""


class Sources:
    def __init__(self, setup: ClaudeSetup) -> None:
        self.profile, self.project = profile, project = setup.client.profile, setup.project
        self.unreadable: list[str] = []
        layers = setup.layers(self.read)
        origins = {path: "local" for path in layers if path.endswith("/.claude/settings.local.json")}
        origins |= dict.fromkeys(filter(is_managed, layers), "managed")
        origins |= {f"{project}/.claude/settings.json": "project", user_file(profile): "user"}
        # The weakest first.
        self.layers = [(origins.get(path, "--settings"), layer) for path, layer in layers.items()]
        self.silences_hooks = bool(hook_silencers(layers))
        self.state = self.read(state_file(profile))
        self.project_state = table(table(self.state.get("projects")).get(project))
        self.catalogue: dict[str, tuple[Json, str]] = {}  # By name@marketplace: its entry, and where it runs.
        self._read_marketplaces()
        self.plugins = [*self._installed(), *self._loose(setup.option("--plugin-dir"))]

    def read(self, path: str) -> Json:
        found = read_object(path)
        if found is None and files.size(path) and path not in self.unreadable:
            self.unreadable.append(path)
        return found or {}

    def setting(self, key: str) -> object:
        return next((layer[key] for _, layer in reversed(self.layers) if key in layer), None)

    def listed(self, key: str) -> set[str]:
        """A list of names that the layers add to."""
        holders = [*(layer for _, layer in self.layers), self.project_state]
        return {string(name) for holder in holders for name in items(holder.get(key))}

    def _enabled(self, key: str) -> object:
        choices = [table(layer.get("enabledPlugins")).get(key) for _, layer in reversed(self.layers)]
        return next((choice for choice in choices if choice is not None), None)

    def _read_marketplaces(self) -> None:
        for name, market in self.read(f"{self.profile}/plugins/known_marketplaces.json").items():
            home = string(table(market).get("installLocation"))
            is_folder = table(table(market).get("source")).get("source") == "directory"
            listing = self.read(home if os.path.isfile(home) else f"{home}/.claude-plugin/marketplace.json")
            for entry in map(table, items(listing.get("plugins"))):
                # A plugin of a marketplace that is a folder runs from there, and not from its copy.
                source = string(entry.get("source")) if is_folder else ""
                key = f"{string(entry.get('name'))}@{name}"
                self.catalogue[key] = (entry, source and os.path.join(home, source))

    def _plugin(self, key: str, scope: str, folder: str, enabled: bool, version: str = "") -> Plugin:
        name, _, marketplace = key.partition("@")
        manifest = self.read(f"{folder}/.claude-plugin/plugin.json")
        listed = self.catalogue.get(key, ({}, ""))[0]
        described = string(manifest.get("description") or listed.get("description"))
        version = string(manifest.get("version")) or version
        name = name or string(manifest.get("name")) or os.path.basename(folder)
        folder = os.path.normpath(folder)
        return Plugin(name, marketplace, scope, folder, listed | manifest, enabled, version, described)

    def _installed(self) -> list[Plugin]:
        plugins: list[Plugin] = []
        installed = self.read(f"{self.profile}/plugins/installed_plugins.json")
        for key, installs in table(installed.get("plugins")).items():
            every = map(table, items(installs) or [installs])
            if here := [each for each in every if each.get("projectPath") in (None, self.project)]:
                install, source = here[-1], self.catalogue.get(key, ({}, ""))[1]
                folder = source if os.path.isdir(source) else string(install.get("installPath"))
                scope, version = string(install.get("scope")) or "user", string(install.get("version"))
                plugins.append(self._plugin(key, scope, folder, bool(self._enabled(key)), version))
        return plugins

    def _loose(self, plugin_dir: str) -> list[Plugin]:
        """A folder of skills that holds a manifest is a plugin, and so is what `--plugin-dir` names."""
        plugins: list[Plugin] = []
        if plugin_dir:
            plugins.append(self._plugin("", "--plugin-dir", os.path.join(self.project, plugin_dir), True))
        for scope, home in self.homes():
            for name in names_in(f"{home}/skills"):
                folder, key = f"{home}/skills/{name}", f"{name}@skills-dir"
                if os.path.isfile(f"{folder}/.claude-plugin/plugin.json"):
                    plugins.append(self._plugin(key, scope, folder, self._enabled(key) is not False))
        return plugins

    def homes(self) -> list[tuple[str, str]]:
        """The user's folder and the project's. They are the same folder in a session started at home."""
        user, project = ("user", self.profile), f"{self.project}/.claude"
        return [user, ("project", project)] if self.project and project != self.profile else [user]
