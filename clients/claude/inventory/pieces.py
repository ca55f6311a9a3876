"""What this Claude Code has, where each piece comes from, and which of them are active in the session."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ....state import files
from ....state.codec import string
from ....text.numbers import counted
from ...facts import SECTIONS, Inventory, Piece
from ...records import BYTES_PER_TOKEN, SetupNote
from ..settings import ClaudeSetup
from ..transcript.paths import folder_name
from . import programs
from .definitions import Definition, definitions
from .listings import Listings, listings_of, tokens_in
from .programs import Program
from .sources import Sources


def _origin(each: Definition | Program) -> str:
    return f"plugin {each.plugin.name}" if each.plugin else each.origin


def _is_off(each: Definition | Program) -> bool:
    return bool(each.plugin and not each.plugin.enabled)


def _resolved(found: list[tuple[str, Definition]], listed: dict[str, str] | None) -> list[Piece]:
    """`found` has kinds and definitions, the strongest first. The first of each name wins."""
    winners: dict[str, str] = {}
    pieces: list[Piece] = []
    for kind, each in found:
        piece = Piece(each.name, _origin(each), False, each.description, path=each.path, kind=kind)
        if _is_off(each):
            piece.note = "its plugin is off"
        elif each.name in winners:
            piece.shadowed_by = winners[each.name]
        else:
            winners[each.name] = f"{piece.origin} {kind}"
            if not each.for_the_model:
                piece.active, piece.note = kind == "command", "only you can run it; the model does not see it"
            elif listed is None or each.name in listed:
                piece.active = True
            else:
                piece.note = "not loaded in this session"
        pieces.append(piece)
    return pieces


def _project_first(sources: Sources, kind: str, listed: dict[str, str] | None = None) -> list[Piece]:
    """The agents or the output styles. A project's definition beats the user's."""
    found = definitions(sources, f"{kind}s".replace(" ", "-"))
    found.sort(key=lambda each: each.origin != "project")
    return _resolved([(kind, each) for each in found], listed)


def _only_listed(listed: dict[str, str] | None, pieces: list[Piece], kind: str) -> list[Piece]:
    known = {piece.name for piece in pieces}
    return [
        Piece(name, f"plugin {name.partition(':')[0]}" if ":" in name else "built-in", True, text, kind=kind)
        for name, text in (listed or {}).items()
        if name not in known
    ]


def agent_origins(setup: ClaudeSetup) -> dict[str, str]:
    pieces = _project_first(Sources(setup), "agent")
    built_in = dict.fromkeys(("general-purpose", "Explore", "Plan", "fork", "claude"), "built-in")
    return built_in | {piece.name: piece.origin.partition(" ")[0] for piece in pieces if piece.active}


def _hooks(sources: Sources) -> Iterator[Piece]:
    firsts: dict[int, Program] = {}
    for hook in programs.hooks(sources):
        piece = Piece(hook.name, _origin(hook), False, hook.outline)
        if (first := firsts.setdefault(hook.identity, hook)) is not hook:
            piece.shadowed_by = f"same {_origin(first)} hook"
        elif _is_off(hook):
            piece.note = "its plugin is off"
        elif sources.silences_hooks and hook.origin != "managed":
            piece.note = "hooks are turned off"
        else:
            piece.active = True
        yield piece


def _servers(sources: Sources, listings: Listings) -> Iterator[Piece]:
    tools: dict[str, list[str]] = {}
    for name in [*(listings.deferred_tools or ()), *listings.tools]:
        if name.startswith("mcp__"):
            server, _, tool = name.removeprefix("mcp__").partition("__")
            tools.setdefault(server, []).append(tool)
    off = sources.listed("disabledMcpServers") | sources.listed("disabledMcpjsonServers")
    has_listed = listings.deferred_tools is not None or bool(listings.tools)
    winners: dict[str, str] = {}
    for server in programs.servers(sources):
        piece = Piece(server.name, _origin(server), False, server.outline)
        if _is_off(server) or server.name in off:
            piece.note = "its plugin is off" if _is_off(server) else "turned off"
        elif server.name in winners:
            piece.shadowed_by = f"{winners[server.name]} server"
        else:
            winners[server.name] = piece.origin
            own = tools.pop(re.sub(r"[^\w-]", "_", server.name), [])
            state = listings.servers.get(server.name) or ("connected" if own else "not connected")
            note = f"tools: {', '.join(dict.fromkeys(own))}" if own and state == "connected" else state
            piece.active, piece.note = (state == "connected", note) if has_listed else (None, "")
        yield piece
    for name, own in tools.items():
        yield Piece(name, "session", True, note=f"tools: {', '.join(own)}")


def _styles(sources: Sources, listings: Listings) -> Iterator[Piece]:
    chosen = listings.output_style or string(sources.setting("outputStyle")) or "default"
    pieces = _project_first(sources, "output style")
    if not any(piece.active and piece.name == chosen for piece in pieces):
        yield Piece(chosen, "built-in", True, kind="output style")
    for piece in pieces:
        if piece.active and piece.name != chosen:
            piece.active, piece.note = False, "not chosen"
        yield piece


def _memory(sources: Sources, listings: Listings) -> Iterator[Piece]:
    profile, project = sources.profile, sources.project
    for path, (kind, text) in listings.memory.items():
        origin = "auto memory" if kind == "AutoMem" else kind.lower()
        yield Piece(path, origin, True, path=path, kind="memory", tokens=tokens_in(text))
    usual = {f"{project}/{name}": "project" for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")}
    usual |= {f"{project}/CLAUDE.local.md": "local", f"{profile}/CLAUDE.md": "user"}
    usual[f"{profile}/projects/{folder_name(project)}/memory/MEMORY.md"] = "auto memory"
    for origin, home in sources.homes():
        rules = glob.glob(f"{glob.escape(home)}/rules/**/*.md", recursive=True)
        usual |= dict.fromkeys(sorted(rules), origin)
    active = None if listings.skills is None and not listings.memory else False
    for path, origin in usual.items():
        if path not in listings.memory and os.path.isfile(path):
            note, tokens = "not loaded" if active is False else "", files.size(path) / BYTES_PER_TOKEN
            yield Piece(path, origin, active, note=note, path=path, kind="memory", tokens=tokens)


def _tools(listings: Listings) -> Iterator[Piece]:
    for name in dict.fromkeys([*listings.tools, *(listings.deferred_tools or ())]):
        if not name.startswith("mcp__"):
            piece = Piece(name, "built-in", True, note="loaded when needed", kind="tool")
            if tool := listings.tools.get(name):
                piece.description, piece.tokens = string(tool.get("description")), tokens_in(tool)
                piece.note = ""
            yield piece


def _plugins(sources: Sources, sections: dict[str, list[Piece]]) -> Iterator[Piece]:
    nouns = {f"{noun}s": noun for noun in ("skill", "command", "agent", "hook")} | {"mcp": "MCP server"}
    counts = Counter((piece.origin, section) for section in nouns for piece in sections[section])
    for plugin in sources.plugins:
        brought = {noun: counts[f"plugin {plugin.name}", section] for section, noun in nouns.items()}
        brings = ", ".join(counted(count, noun) for noun, count in brought.items() if count)
        note = " · ".join(filter(None, ["" if plugin.enabled else "turned off", plugin.version, brings]))
        name = f"{plugin.name}@{plugin.marketplace}".removesuffix("@")
        yield Piece(name, plugin.scope, plugin.enabled, plugin.description, note, path=plugin.folder)


def take_inventory(setup: ClaudeSetup, notes: Sequence[SetupNote]) -> Inventory:
    sources, listings = Sources(setup), listings_of(tuple(notes))
    # A skill beats a command, and the user's beats the project's. For agents it is the other way round.
    runnable = [(kind, each) for kind in ("skill", "command") for each in definitions(sources, f"{kind}s")]
    both = _resolved(runnable, listings.skills)
    both += _only_listed(listings.skills, both, "skill")
    agents = _project_first(sources, "agent", listings.agents)
    sections = {
        "skills": [piece for piece in both if piece.kind == "skill"],
        "commands": [piece for piece in both if piece.kind == "command"],
        "agents": agents + _only_listed(listings.agents, agents, "agent"),
        "hooks": list(_hooks(sources)),
        "mcp": list(_servers(sources, listings)),
        "other": [*_styles(sources, listings), *_memory(sources, listings), *_tools(listings)],
    }
    sections["plugins"] = list(_plugins(sources, sections))
    installed = {piece.name for piece in sections["plugins"]}
    sections["available"] = [
        Piece(key, key.rpartition("@")[2], False, string(entry.get("description")))
        for key, (entry, _) in sources.catalogue.items()
        if key not in installed
    ]
    return Inventory({name: sections[name] for name in SECTIONS}, sources.unreadable)
