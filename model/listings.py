"""What the client has told the model of its set-up, which is the truth about what is active."""

from collections.abc import Iterator, Mapping

from ..sources.transcripts.lines import Ref
from ..sources.transcripts.rows import object_at
from ..state.codec import Json, items, string, table


def _names(value: object) -> list[str]:
    return [string(each) or string(table(each).get("name")) for each in items(value)]


def _described(lines: list[str], names: list[str]) -> dict[str, str]:
    """From lines that read `- name: description`."""
    pairs = (line.removeprefix("- ").partition(": ") for line in lines)
    descriptions = {name: description for name, _, description in pairs}
    return {name: descriptions.get(name, "") for name in names or descriptions if name}


class Listings:
    """A list is None until the client has given it, which it does with the first prompt."""

    def __init__(self, refs: Mapping[str, list[Ref]]) -> None:
        self._refs = {kind: list(each) for kind, each in list(refs.items())}
        self.system_prompt = self.output_style = ""
        self.tools: dict[str, Json] = {}
        self.deferred_tools: dict[str, None] | None = None
        self.skills: dict[str, str] | None = None  # name: description
        self.agents: dict[str, str] | None = None
        self.servers: dict[str, str] = {}  # name: connected, pending or failed
        self.memory: dict[str, tuple[str, str]] = {}  # path: its kind and its text
        self._read_prompt()
        self._read_definitions()
        self._read_tools()

    def _of(self, kind: str) -> Iterator[Json]:
        return (table(object_at(ref).get("attachment")) for ref in self._refs.get(kind, ()))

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
            gone = _names(delta.get("removedTypes"))
            self.agents = {
                name: text for name, text in ((self.agents or {}) | added).items() if name not in gone
            }

    def _read_tools(self) -> None:
        for delta in self._of("mcp_instructions_delta"):
            self.servers |= dict.fromkeys(_names(delta.get("addedNames")), "connected")
            for name in _names(delta.get("removedNames")):
                self.servers.pop(name, None)
        troubled: dict[str, str] = {}
        for delta in self._of("deferred_tools_delta"):
            names = [*(self.deferred_tools or ()), *_names(delta.get("addedNames"))]
            gone = delta.get("removedNames")
            self.deferred_tools = dict.fromkeys(name for name in names if name not in _names(gone))
            troubled = dict.fromkeys(_names(delta.get("pendingMcpServers")), "pending")
            troubled |= dict.fromkeys(_names(delta.get("failedMcpServers")), "failed")
        self.servers |= troubled
