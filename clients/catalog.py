"""Every client that the product knows."""

import os
from functools import cache

from ..config.errors import CockpitError
from .claude.client import ClaudeCode
from .client import Client
from .codex.client import Codex
from .gemini.client import GeminiCli
from .opencode.client import OpenCode
from .records import ToolKind

# The first gets every profile that names no client.
CLIENTS: list[type[Client]] = [ClaudeCode, Codex, GeminiCli, OpenCode]


def own_clients() -> list[Client]:
    """The first client, and each other whose folder is there in this environment."""
    first, *others = (kind() for kind in CLIENTS)
    return [
        client_at(each.profile) for each in (first, *others) if each is first or os.path.exists(each.folder)
    ]


def own_profiles() -> list[str]:
    """Of the clients whose sessions are followed as they run."""
    return [each.profile for each in own_clients() if "live" in each.capabilities]


def found_clients() -> list[Client]:
    """The live clients that this user has, by their folders or their commands. With none, the first."""
    import shutil

    every = [client_at(kind().profile) for kind in CLIENTS if "live" in kind.capabilities]
    return [each for each in every if os.path.exists(each.folder) or shutil.which(each.name)] or every[:1]


def usual_client() -> Client:
    return found_clients()[0]


@cache
def client_at(profile: str) -> Client:
    return next((kind for kind in CLIENTS if profile.startswith(f"{kind.name}:")), CLIENTS[0])(profile)


def client_named(text: str) -> Client:
    """By its command or its title, in any letter case."""
    wanted = "".join(filter(str.isalnum, text.casefold()))
    for kind in CLIENTS:
        if wanted in (kind.name, f"{kind.name}cli", kind.title.casefold().replace(" ", "")):
            return client_at(kind().profile)
    raise CockpitError(f"there is no client {text!r}; choose from {', '.join(kind.name for kind in CLIENTS)}")


def kind_of_tool(tool: str) -> ToolKind:
    """For a tool that a journal or the history names."""
    for client in CLIENTS:
        if tool in client.tool_kinds:
            return client.tool_kinds[tool]
    return "other"


def tools_of(*kinds: ToolKind) -> list[str]:
    return [tool for client in CLIENTS for tool, kind in client.tool_kinds.items() if kind in kinds]


def patterns_of(*kinds: ToolKind) -> list[str]:
    """Those tools, and patterns for the tools that resemble them."""
    alike = (each for client in CLIENTS for each, kind in client.tool_patterns.items() if kind in kinds)
    return [*tools_of(*kinds), *alike]
