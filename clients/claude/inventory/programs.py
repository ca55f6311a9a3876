"""Hooks and MCP servers. A Program has only those parts of a command or an address that are no secret."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from ....state.codec import Json, items, string, table
from ....text.shell import commands
from ..settings import ClaudeSetup
from .sources import Plugin, Sources

_SCRIPT = re.compile(r"[\w.+-]{1,60}\.(?:sh|bash|zsh|py|[cm]?js|ts|rb|pl|php|jar|ps1)")
_PROGRAM = re.compile(r"[A-Za-z][\w.+-]{0,30}")
_SHELL_WORDS = ("exec", "env", "then", "else", "do", "if", "command", "time", "nohup")
_NO_PROGRAMS = ("[", "[[", "test", "exit", "fi", "done", "export", "cd", "true")


@dataclass(frozen=True)
class Program:
    name: str
    origin: str
    outline: str
    plugin: Plugin | None = None
    identity: int = 0  # The same for hooks that the client runs only once.


def _outline(words: list[str]) -> str:
    """The program and its script, with `…` for every other word."""
    program, *arguments = map(os.path.basename, words)
    shown = [program if _PROGRAM.fullmatch(program) else "…"]
    for before, word, argument in zip(words, words[1:], arguments, strict=False):
        is_value = "=" in word or "://" in word or before.startswith("--")
        is_script = _SCRIPT.fullmatch(argument) and not is_value and not word.startswith("-")
        if is_script:
            shown.append(argument)
        elif shown[-1] != "…":
            shown.append("…")
    return " ".join(shown)


def command_outline(script: str) -> str:
    outlines: list[str] = []
    lesser = ""
    for command in commands(script[:8192]):
        words = [word.text for word in command.words]
        while words and (words[0] in _SHELL_WORDS or re.match(r"\w+=|-", words[0])):
            del words[0]
        if words and words[0] in _NO_PROGRAMS:
            lesser = lesser or _outline(words)
        elif words:
            outlines.append(_outline(words))
    return "; ".join(outlines[:3]) or lesser


def _address_outline(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and url.count("@") == parts.netloc.count("@")
        return f"{parts.scheme}://{parts.hostname}" if is_plain else "…"
    except ValueError:
        return "…"


def _what_runs(entry: Json) -> str:
    command, arguments = string(entry.get("command")), list(map(string, items(entry.get("args"))))
    if command and arguments and " " not in command:
        return _outline([command, *arguments])
    if command:
        return command_outline(command)
    return _address_outline(string(entry["url"])) if "url" in entry else string(entry.get("type"))


def _of_plugin(sources: Sources, plugin: Plugin, key: str, usual_file: str) -> Iterator[Json]:
    """What the plugin's manifest holds or names under `key`, and what its usual file holds."""
    named = plugin.manifest.get(key)
    entries = items(named) or [named]
    paths = dict.fromkeys(os.path.normpath(each) for each in (usual_file, *map(string, entries)) if each)
    documents = [sources.read(os.path.join(plugin.folder, path)) for path in paths]
    return (table(each.get(key, each)) for each in (*documents, *map(table, entries)))


class HookEntry(NamedTuple):
    event: str
    matcher: str
    hook: Json  # As it is written, so it may hold a secret.
    origin: str
    plugin: Plugin | None


def hook_entries(sources: Sources) -> Iterator[HookEntry]:
    tables: list[tuple[str, Plugin | None, Json]]
    tables = [(origin, None, table(layer.get("hooks"))) for origin, layer in sources.layers]
    for each in sources.plugins:
        tables += [("plugin", each, own) for own in _of_plugin(sources, each, "hooks", "hooks/hooks.json")]
    for origin, plugin, by_event in tables:
        for event, groups in by_event.items():
            for group in map(table, items(groups)):
                for hook in map(table, items(group.get("hooks"))):
                    yield HookEntry(event, string(group.get("matcher")), hook, origin, plugin)


def hooks(sources: Sources) -> Iterator[Program]:
    for event, matcher, hook, origin, plugin in hook_entries(sources):
        identity = hash((event, matcher, repr(hook), plugin and plugin.folder))
        yield Program(f"{event} {matcher}".strip(), origin, _what_runs(hook), plugin, identity)


def servers(sources: Sources) -> Iterator[Program]:
    """The strongest first."""
    of_project = sources.read(f"{sources.project}/.mcp.json")
    for origin, holder in (
        ("local", sources.project_state),
        ("project", of_project),
        ("user", sources.state),
    ):
        for name, entry in table(holder.get("mcpServers")).items():
            yield Program(name, origin, _what_runs(table(entry)))
    for plugin in sources.plugins:
        for found in _of_plugin(sources, plugin, "mcpServers", ".mcp.json"):
            for name, entry in found.items():
                yield Program(f"plugin:{plugin.name}:{name}", "plugin", _what_runs(table(entry)), plugin)


def _matches(matcher: str, tool: str) -> bool:
    if not tool or matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|, -]+", matcher):
        return tool in re.split("[|, ]+", matcher)
    try:
        return bool(re.search(matcher, tool))
    except re.error:
        return False


def awaited_hooks(setup: ClaudeSetup, event: str, tool: str) -> list[bool]:
    """For each hook that the client waits for, whether it is a process."""
    return [
        each.hook.get("type", "command") == "command"
        for each in hook_entries(Sources(setup))
        if each.event == event and each.hook.get("async") is not True
        if _matches(each.matcher, tool) and (not each.plugin or each.plugin.enabled)
    ]
