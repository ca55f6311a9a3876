"""What the client has told the model of its set-up, which is the truth about what is active."""

import json
from collections.abc import Iterator
from functools import lru_cache

from ....state.codec import Json, items, string, table
from ...decoding import fields_in
from ...facts import SetupWeight
from ...records import BYTES_PER_TOKEN, SetupNote


def _names(value: object) -> list[str]:
    return [string(each) or string(table(each).get("name")) for each in items(value)]


def _without(listed: dict[str, str], removed: object) -> dict[str, str]:
    gone = _names(removed)
    return {name: text for name, text in listed.items() if name not in gone}


def _described(lines: list[str], names: list[str]) -> dict[str, str]:
    """From lines that read `- name: description`."""
    pairs = (line.removeprefix("- ").partition(": ") for line in lines)
    descriptions = {name: description for name, _, description in pairs}
    return {name: descriptions.get(name, "") for name in names or descriptions if name}


class Listings:
    """A listing is None until the client sends it, with the first prompt."""

    def __init__(self, notes: tuple[SetupNote, ...]) -> None:
        self._notes = notes
        self.system_prompt = self.output_style = ""
        self.tools: dict[str, Json] = {}
        self.deferred_tools: dict[str, str] | None = None
        self.skills: dict[str, str] | None = None  # name: description
        self.agents: dict[str, str] | None = None
        self.servers: dict[str, str] = {}  # name: connected, pending or failed
        self.memory: dict[str, tuple[str, str]] = {}  # path: its kind and its text
        self._read_prompt()
        self._read_definitions()
        self._read_tools()

    def _of(self, kind: str) -> Iterator[Json]:
        rows = (fields_in(note.ref.read()) for note in self._notes if note.kind == kind)
        return (table(row.get("attachment")) for row in rows)

    def _read_prompt(self) -> None:
        for snapshot in self._of("prompt_snapshot"):
            self.system_prompt = "\n".join(map(string, items(snapshot.get("systemPrompt"))))
            tools = map(table, items(snapshot.get("tools")))
            self.tools = {string(tool.get("name")): tool for tool in tools} or self.tools
        for style in self._of("output_style"):
            self.output_style = string(style.get("style"))
        loaded = [table(file) for each in self._of("instructions") for file in items(each.get("files"))]
        for file in [*loaded, *(table(each.get("content")) for each in self._of("nested_memory"))]:
            self.memory[string(file.get("path"))] = (string(file.get("type")), string(file.get("content")))

    def _read_definitions(self) -> None:
        for listing in self._of("skill_listing"):
            listed = _described(string(listing.get("content")).split("\n"), _names(listing.get("names")))
            self.skills = ({} if listing.get("isInitial") else self.skills or {}) | listed
        for delta in self._of("agent_listing_delta"):
            added = _described(_names(delta.get("addedLines")), _names(delta.get("addedTypes")))
            self.agents = _without((self.agents or {}) | added, delta.get("removedTypes"))

    def _read_tools(self) -> None:
        for delta in self._of("mcp_instructions_delta"):
            added = dict.fromkeys(_names(delta.get("addedNames")), "connected")
            self.servers = _without(self.servers | added, delta.get("removedNames"))
        troubled: dict[str, str] = {}
        for delta in self._of("deferred_tools_delta"):
            added = dict.fromkeys(_names(delta.get("addedNames")), "")
            self.deferred_tools = _without((self.deferred_tools or {}) | added, delta.get("removedNames"))
            troubled = dict.fromkeys(_names(delta.get("pendingMcpServers")), "pending")
            troubled |= dict.fromkeys(_names(delta.get("failedMcpServers")), "failed")
        self.servers |= troubled

    def weights(self) -> list[SetupWeight]:
        described = " ".join([*(self.skills or {}).values(), *(self.agents or {}).values()])
        memory = self.memory.items()
        return [
            SetupWeight("System prompt", tokens_in(self.system_prompt)),
            *(
                SetupWeight("Tools", tokens_in(tool), "Tool", name, name.startswith("mcp__"))
                for name, tool in self.tools.items()
            ),
            SetupWeight("Skills, agents", tokens_in(described), is_users=True),
            *(
                SetupWeight("Memory files", tokens_in(text), "Memory", path, True)
                for path, (_, text) in memory
            ),
        ]


listings_of = lru_cache(2)(Listings)


def tokens_in(value: object) -> float:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(text.encode(errors="replace")) / BYTES_PER_TOKEN
