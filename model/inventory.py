"""What this Claude Code has, where each piece comes from, and which of them are active in the session."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..sources.inventory import programs
from ..sources.inventory.definitions import Definition, definitions
from ..sources.inventory.programs import Program
from ..sources.inventory.setup import Setup
from ..sources.transcripts.places import folder_name
from ..state import files
from ..state.codec import string
from ..text.numbers import counted
from .context import tokens_in
from .listings import Listings
from .weights import BYTES_PER_TOKEN

SECTIONS = ("plugins", "skills", "commands", "agents", "hooks", "mcp", "other", "available")
_MEMORY_ORIGINS = {"AutoMem": "auto memory"}


@dataclass(frozen=True)
class Piece:
    """Its text is as it was written: redact it before it is shown."""

    name: str
    origin: str
    active: bool | None  # None until the session's first prompt shows it.
    description: str = ""
    note: str = ""  # Why it is not active, or what it brings.
    shadowed_by: str = ""
    path: str = ""
    kind: str = ""  # In `other`.
    tokens: float | None = None


@dataclass(frozen=True)
class Inventory:
    sections: dict[str, list[Piece]]
    unreadable: list[str]


def _origin(each: Definition | Program) -> str:
    return f"plugin {each.plugin.name}" if each.plugin else each.origin


def _is_off(each: Definition | Program) -> bool:
    return bool(each.plugin and not each.plugin.enabled)


def _resolved(found: list[tuple[str, Definition]], listed: dict[str, str] | None) -> list[Piece]:
    """`found` is in order of strength, each with what it is: of one name, the first wins."""
    winners: dict[str, str] = {}
    pieces: list[Piece] = []
    for kind, each in found:
        piece = Piece(each.name, _origin(each), False, each.description, path=each.path, kind=kind)
        if _is_off(each):
            piece = replace(piece, note="its plugin is off")
        elif each.name in winners:
            piece = replace(piece, shadowed_by=winners[each.name])
        else:
            winners[each.name] = f"{piece.origin} {kind}"
            if not each.for_the_model:
                piece = replace(
                    piece, active=kind == "command", note="only you can run it; the model does not see it"
                )
            elif listed is None or each.name in listed:
                piece = replace(piece, active=True)
            else:
                piece = replace(piece, note="not loaded in this session")
        pieces.append(piece)
    return pieces


def _project_first(found: list[Definition], kind: str) -> list[tuple[str, Definition]]:
    return [(kind, each) for each in sorted(found, key=lambda each: each.origin != "project")]


def _only_listed(listed: dict[str, str] | None, pieces: list[Piece], kind: str) -> list[Piece]:
    known = {piece.name for piece in pieces}
    return [
        Piece(name, f"plugin {name.partition(':')[0]}" if ":" in name else "built-in", True, text, kind=kind)
        for name, text in (listed or {}).items()
        if name not in known
    ]


def agent_origins(setup: Setup) -> dict[str, str]:
    """Where the definition of each type of agent comes from."""
    pieces = _resolved(_project_first(definitions(setup, "agents"), "agent"), None)
    return {piece.name: piece.origin.partition(" ")[0] for piece in pieces if piece.active}


def _hooks(setup: Setup) -> Iterator[Piece]:
    firsts: dict[int, Program] = {}
    for hook in programs.hooks(setup):
        if (first := firsts.setdefault(hook.identity, hook)) is not hook:
            yield Piece(
                hook.name, _origin(hook), False, hook.outline, shadowed_by=f"same {_origin(first)} hook"
            )
            continue
        is_silenced = setup.silences_hooks and hook.origin != "managed"
        note = "its plugin is off" if _is_off(hook) else "hooks are turned off" if is_silenced else ""
        yield Piece(hook.name, _origin(hook), not note, hook.outline, note)


def _servers(setup: Setup, listings: Listings) -> Iterator[Piece]:
    tools: dict[str, list[str]] = {}
    for name in [*(listings.deferred_tools or ()), *listings.tools]:
        if name.startswith("mcp__"):
            server, _, tool = name.removeprefix("mcp__").partition("__")
            tools.setdefault(server, []).append(tool)
    off = setup.listed("disabledMcpServers") | setup.listed("disabledMcpjsonServers")
    has_listed = listings.deferred_tools is not None or bool(listings.tools)
    winners: dict[str, str] = {}
    for server in programs.servers(setup):
        piece = Piece(server.name, _origin(server), False, server.outline)
        if _is_off(server) or server.name in off:
            yield replace(piece, note="its plugin is off" if _is_off(server) else "turned off")
        elif server.name in winners:
            yield replace(piece, shadowed_by=f"{winners[server.name]} server")
        else:
            winners[server.name] = piece.origin
            own = tools.pop(re.sub(r"[^\w-]", "_", server.name), [])
            state = listings.servers.get(server.name) or ("connected" if own else "not connected")
            note = f"tools: {', '.join(dict.fromkeys(own))}" if own and state == "connected" else state
            yield (
                replace(piece, active=state == "connected", note=note)
                if has_listed
                else replace(piece, active=None)
            )
    for name, own in tools.items():
        yield Piece(name, "session", True, note=f"tools: {', '.join(own)}")


def _styles(setup: Setup, listings: Listings) -> Iterator[Piece]:
    chosen = listings.output_style or string(setup.setting("outputStyle")) or "default"
    pieces = _resolved(_project_first(definitions(setup, "output-styles"), "output style"), None)
    if not any(piece.active and piece.name == chosen for piece in pieces):
        yield Piece(chosen, "built-in", True, kind="output style")
    for piece in pieces:
        yield (
            replace(piece, active=False, note="not chosen")
            if piece.active and piece.name != chosen
            else piece
        )


def _memory(setup: Setup, listings: Listings) -> Iterator[Piece]:
    profile, project = setup.profile, setup.project
    for path, (kind, text) in listings.memory.items():
        origin = _MEMORY_ORIGINS.get(kind, kind.lower())
        yield Piece(path, origin, True, path=path, kind="memory", tokens=tokens_in(text))
    usual = {f"{project}/{name}": "project" for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")}
    usual |= {f"{project}/CLAUDE.local.md": "local", f"{profile}/CLAUDE.md": "user"}
    usual[f"{profile}/projects/{folder_name(project)}/memory/MEMORY.md"] = "auto memory"
    for origin, home in setup.homes():
        usual |= dict.fromkeys(
            sorted(glob.glob(f"{glob.escape(home)}/rules/**/*.md", recursive=True)), origin
        )
    active = None if listings.skills is None and not listings.memory else False
    for path, origin in usual.items():
        if path not in listings.memory and os.path.isfile(path):
            size = files.size(path)
            note = "not loaded" if active is False else ""
            yield Piece(
                path, origin, active, note=note, path=path, kind="memory", tokens=size / BYTES_PER_TOKEN
            )


def _tools(listings: Listings) -> Iterator[Piece]:
    for name in dict.fromkeys([*listings.tools, *(listings.deferred_tools or ())]):
        if not name.startswith("mcp__"):
            tool = listings.tools.get(name)
            note, described = "" if tool else "loaded when needed", string((tool or {}).get("description"))
            yield Piece(
                name,
                "built-in",
                True,
                described,
                note,
                kind="tool",
                tokens=tokens_in(tool) if tool else None,
            )


def _plugins(setup: Setup, sections: dict[str, list[Piece]]) -> Iterator[Piece]:
    nouns = {
        "skills": "skill",
        "commands": "command",
        "agents": "agent",
        "hooks": "hook",
        "mcp": "MCP server",
    }
    counts = Counter((piece.origin, section) for section in nouns for piece in sections[section])
    for plugin in setup.plugins:
        brought = {noun: counts[f"plugin {plugin.name}", section] for section, noun in nouns.items()}
        brings = ", ".join(counted(count, noun) for noun, count in brought.items() if count)
        note = " · ".join(filter(None, ["" if plugin.enabled else "turned off", plugin.version, brings]))
        name = f"{plugin.name}@{plugin.marketplace}".removesuffix("@")
        yield Piece(name, plugin.scope, plugin.enabled, plugin.description, note, path=plugin.folder)


def take_inventory(setup: Setup, listings: Listings) -> Inventory:
    # A skill beats a command, and the user's beats the project's. For agents it is the other way round.
    runnable = [(kind, each) for kind in ("skill", "command") for each in definitions(setup, f"{kind}s")]
    both = _resolved(runnable, listings.skills)
    both += _only_listed(listings.skills, both, "skill")
    agents = _resolved(_project_first(definitions(setup, "agents"), "agent"), listings.agents)
    sections = {
        "skills": [piece for piece in both if piece.kind == "skill"],
        "commands": [piece for piece in both if piece.kind == "command"],
        "agents": agents + _only_listed(listings.agents, agents, "agent"),
        "hooks": list(_hooks(setup)),
        "mcp": list(_servers(setup, listings)),
        "other": [*_styles(setup, listings), *_memory(setup, listings), *_tools(listings)],
    }
    sections["plugins"] = list(_plugins(setup, sections))
    installed = {piece.name for piece in sections["plugins"]}
    sections["available"] = [
        Piece(key, key.rpartition("@")[2], False, string(entry.get("description")))
        for key, (entry, _) in setup.catalogue.items()
        if key not in installed
    ]
    return Inventory({name: sections[name] for name in SECTIONS}, setup.unreadable)
