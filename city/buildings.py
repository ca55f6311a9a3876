"""The table of which tool is used in which building, and how the buildings grow."""

from bisect import bisect_right
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from ..clients.catalog import patterns_of
from ..config.settings import Settings
from ..history.index.records import ACTIONS
from ..state.codec import Json

TOWN_HALL, WAREHOUSE, SQUARE = "town_hall", "warehouse", "square"


class Building(NamedTuple):
    id: str
    name: str
    grand_name: str  # The name at the last level.
    about: str
    tools: Sequence[str] = ()
    steps: tuple[int, ...] = (50, 200, 500, 1500)

    def data(self, uses: int | None) -> Json:
        level = bisect_right(self.steps, uses or 0)
        return {
            "id": self.id,
            "name": self.grand_name if level == len(self.steps) else self.name,
            "about": self.about,
            "uses": uses,
            "level": level,
            "next_level_at": next(iter(self.steps[level:]), None),
        }


BUILDINGS = (
    Building(
        TOWN_HALL,
        "Town hall",
        "Palace",
        "Prompts arrive here, and work is handed out.",
        patterns_of("agent", "message", "question"),
    ),
    Building(
        "library",
        "Library",
        "Great library",
        "Files are read and searched here.",
        patterns_of("read", "search"),
    ),
    Building("workshop", "Workshop", "Factory", "Files are written and edited here.", patterns_of("edit")),
    Building("laboratory", "Laboratory", "Research centre", "Commands are run here.", patterns_of("command")),
    Building(
        "post_office",
        "Post office",
        "Grand post office",
        "Everything to and from the web and MCP servers.",
        (*patterns_of("web"), "mcp__*"),
    ),
    Building(WAREHOUSE, "Warehouse", "Great depot", "Every tool that has no other home."),
    Building(SQUARE, "Square", "Grand square", "The idle rest in its café.", steps=(3, 7, 21, 60)),
)


class BuildingMap:
    """Maps tools and events to buildings. The user's settings take precedence over `BUILDINGS`."""

    def __init__(self, settings: Settings) -> None:
        added = [(each.id, getattr(settings, f"buildings_{each.id}", ())) for each in BUILDINGS]
        table = [*added, *((each.id, each.tools) for each in BUILDINGS)]
        self._rules = [(tool.lower(), name) for name, tools in table for tool in tools]
        self.of_tool = lru_cache(1024)(self._of_tool)

    def _of_tool(self, tool: str) -> str:
        return next((name for pattern, name in self._rules if fnmatchcase(tool.lower(), pattern)), WAREHOUSE)

    def of(self, kind: str, tool: str) -> str:
        """The building of an event. A failed tool call belongs to its tool's building."""
        if kind in ACTIONS or (kind == "failure" and tool not in ("", "API")):
            return self.of_tool(tool)
        return SQUARE if kind == "answer" else TOWN_HALL
