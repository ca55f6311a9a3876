"""Skills, commands, agents and output styles: Markdown files that may begin with a YAML header."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ....state.codec import items, string, table
from ....system.jsonl import LineRef
from .sources import Plugin, Sources

_HEAD_BYTES = 16 << 10
_PATTERNS = {"skills": "*/SKILL.md", "commands": "**/*.md", "agents": "**/*.md", "output-styles": "*.md"}
_HEADER = re.compile(r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)")


@dataclass(frozen=True)
class Definition:
    name: str
    origin: str  # user, project or plugin
    path: str
    description: str
    plugin: Plugin | None = None
    for_the_model: bool = True


def read_header(path: str) -> tuple[dict[str, str], str]:
    """The header's fields, and the text after it."""
    text = LineRef(path, 0, _HEAD_BYTES).read().decode("utf-8-sig", "replace").replace("\r\n", "\n")
    found = _HEADER.match(text)
    if not found:
        return {}, text
    import yaml  # Slow to import, and the first frame does not need it.

    try:
        fields = table(yaml.load(found[1], Loader=yaml.BaseLoader))  # This loader builds only text and lists.
    except (yaml.YAMLError, RecursionError):  # The client also takes `description: Use when: always`.
        fields = dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*)$", found[1]))
    return {key.lower(): string(value).strip() for key, value in fields.items()}, text[found.end() :]


def _read(kind: str, path: Path, folder: Path, origin: str, plugin: Plugin | None) -> Definition:
    fields, body = read_header(str(path))
    name = fields.get("name") or path.stem
    if kind == "commands":
        name = ":".join(path.relative_to(folder).with_suffix("").parts)
    elif kind == "skills":  # Only a plugin's skill is called by the name in its header.
        name = (plugin and fields.get("name")) or path.parent.name
    description = fields.get("description") or body.strip().partition("\n")[0].lstrip("# ")
    is_hidden = fields.get("disable-model-invocation", "").lower() in ("true", "yes")
    name = f"{plugin.name}:{name}" if plugin else name
    return Definition(name, origin, str(path), description, plugin, not is_hidden)


def _in_folder(kind: str, folder: Path, origin: str, plugin: Plugin | None = None) -> Iterator[Definition]:
    if os.path.isfile(own := folder / "SKILL.md" if kind == "skills" else folder):
        yield _read(kind, own, folder.parent, origin, plugin)
        return
    for path in sorted(glob.glob(_PATTERNS[kind], root_dir=folder, recursive=True)):
        is_plugin = os.path.isdir(folder / path.partition("/")[0] / ".claude-plugin")
        if os.path.isfile(folder / path) and not is_plugin:
            yield _read(kind, folder / path, folder, origin, plugin)


def definitions(sources: Sources, kind: str) -> list[Definition]:
    found = [each for origin, home in sources.homes() for each in _in_folder(kind, Path(home, kind), origin)]
    for plugin in sources.plugins:
        named = plugin.manifest.get("outputStyles" if kind == "output-styles" else kind)
        names = filter(None, (kind, *map(string, items(named) or [named])))
        own = (
            each for name in names for each in _in_folder(kind, Path(plugin.folder, name), "plugin", plugin)
        )
        found += {each.path: each for each in own}.values()
    return found
