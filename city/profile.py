"""A summary of what one inhabitant has done. Its size stays bounded however long the session runs."""

from collections import Counter, defaultdict, deque

from ..clients.catalog import kind_of_tool
from ..history.index.records import ACTIONS
from ..history.queries.events import HistoryEvent
from ..state.codec import Json
from ..text.times import iso
from . import events
from .buildings import BuildingMap

_TIMELINE = 25
_FILES = 8
_SLOWEST = 3
_TITLES = {
    "town_hall": "Delegator",
    "library": "Bookworm",
    "workshop": "Builder",
    "laboratory": "Scientist",
    "post_office": "Carrier pigeon",
    "warehouse": "Odd-jobber",
}


class Profile:
    def __init__(self) -> None:
        self.timeline = deque[HistoryEvent](maxlen=_TIMELINE)
        self.first: HistoryEvent | None = None
        self.last: HistoryEvent | None = None  # The last event that moved the inhabitant.
        self.prompt = ""
        self._kinds, self._calls = Counter[str](), Counter[str]()
        self._seconds = defaultdict[str, float](float)
        self._files: dict[str, str] = {}  # How each file was last used, the latest last.
        self._slowest: list[HistoryEvent] = []
        self._waited_s = 0.0

    def add(self, event: HistoryEvent) -> None:
        self.first = self.first or event
        self.timeline.append(event)
        self._kinds[event.kind] += 1
        if event.kind not in ("failure", "wait") and (not self.last or event.at >= self.last.at):
            self.last = event
        if event.kind == "wait":
            self._waited_s += event.seconds or 0
        elif event.kind == "prompt":
            self.prompt = event.text
        elif event.kind in ACTIONS:
            self._calls[event.tool] += 1
            if event.text and (event.kind == "edit" or kind_of_tool(event.tool) == "read"):
                self._files.pop(event.subject, None)
                self._files[event.subject] = event.kind
                if len(self._files) > _FILES:
                    del self._files[next(iter(self._files))]
            self._add_time(event)

    def end(self, call: HistoryEvent) -> None:
        """Records the duration of a tool call that was added while it still ran."""
        for index, each in enumerate(self.timeline):
            if each.key == call.key:
                self.timeline[index] = call
        self._add_time(call)

    def _add_time(self, call: HistoryEvent) -> None:
        if call.seconds:
            self._seconds[call.tool] += call.seconds
            self._slowest = sorted([*self._slowest, call], key=lambda each: -(each.seconds or 0))[:_SLOWEST]

    def data(self, building_map: BuildingMap) -> Json:
        visits = Counter[str]()
        for tool, count in self._calls.items():
            visits[building_map.of_tool(tool)] += count
        newest_first = sorted(self.timeline, key=lambda each: -each.at)
        return {
            "title": _TITLES[visits.most_common(1)[0][0]] if visits else "Newcomer",
            "started_at": iso(self.first and self.first.at),
            "prompts": self._kinds["prompt"],
            "events": self._kinds.total(),
            "actions": self._calls.total(),
            "failures": self._kinds["failure"],
            "waited_s": self._waited_s,
            "prompt": self.prompt or None,
            "tools": [
                {"tool": tool, "count": count, "duration_s": self._seconds.get(tool)}
                for tool, count in self._calls.most_common()
            ],
            "files": [{"path": path, "kind": kind} for path, kind in reversed(self._files.items())],
            "slowest": [events.event_data(each, building_map) for each in self._slowest],
            "timeline": [events.event_data(each, building_map) for each in newest_first],
        }


def profile_data(profiles: dict[int, Profile], actor: int, building_map: BuildingMap) -> Json:
    """One inhabitant's profile. The main conversation's profile also lists its agents, the latest first."""
    firsts = [each.first for own, each in reversed(profiles.items()) if own and each.first and not actor]
    agents = [{"id": events.inhabitant_id(each.session, each.actor), "type": each.agent} for each in firsts]
    return profiles.get(actor, Profile()).data(building_map) | {"agents": agents}
