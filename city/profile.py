"""What one inhabitant has done, summed up. It does not grow with the session."""

from collections import Counter, defaultdict, deque

from ..history.deeds import Deed
from ..history.index.records import ACTIONS
from ..state.codec import Json
from ..text.times import iso
from . import deeds
from .buildings import Zoning

_TIMELINE = 25
_FILES = 8
_SLOWEST = 3
_TOOLS = 12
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
        self.timeline = deque[Deed](maxlen=_TIMELINE)
        self.first: Deed | None = None
        self.last: Deed | None = None  # Of those that take it somewhere.
        self.prompt = ""
        self._kinds, self._calls = Counter[str](), Counter[str]()
        self._seconds = defaultdict[str, float](float)
        self._files: dict[str, str] = {}  # How each was last used, the latest last.
        self._slowest: list[Deed] = []
        self._waited_s = 0.0

    def add(self, deed: Deed) -> None:
        self.first = self.first or deed
        self.timeline.append(deed)
        self._kinds[deed.kind] += 1
        if deed.kind not in ("failure", "wait") and (not self.last or deed.at >= self.last.at):
            self.last = deed
        if deed.kind == "wait":
            self._waited_s += deed.seconds or 0
        elif deed.kind == "prompt":
            self.prompt = deed.text
        elif deed.kind in ACTIONS:
            self._calls[deed.tool] += 1
            if deed.text and (deed.kind == "edit" or deed.tool == "Read"):
                self._files.pop(deed.subject, None)
                self._files[deed.subject] = deed.kind
                if len(self._files) > _FILES:
                    del self._files[next(iter(self._files))]
            self._add_time(deed)

    def end(self, call: Deed) -> None:
        """Of a call that was added before its time was known."""
        for index, each in enumerate(self.timeline):
            if each.key == call.key:
                self.timeline[index] = call
        self._add_time(call)

    def _add_time(self, call: Deed) -> None:
        if call.seconds:
            self._seconds[call.tool] += call.seconds
            self._slowest = sorted([*self._slowest, call], key=lambda each: -(each.seconds or 0))[:_SLOWEST]

    def data(self, zoning: Zoning) -> Json:
        visits = Counter[str]()
        for tool, count in self._calls.items():
            visits[zoning.of_tool(tool)] += count
        return {
            "title": _TITLES[visits.most_common(1)[0][0]] if visits else "Newcomer",
            "started_at": iso(self.first and self.first.at),
            "prompts": self._kinds["prompt"],
            "actions": self._calls.total(),
            "failures": self._kinds["failure"],
            "waited_s": self._waited_s,
            "prompt": self.prompt or None,
            "tools": [
                {"tool": tool, "count": count, "duration_s": self._seconds.get(tool)}
                for tool, count in self._calls.most_common(_TOOLS)
            ],
            "files": [{"path": path, "kind": kind} for path, kind in reversed(self._files.items())],
            "slowest": [deeds.data(each, zoning) for each in self._slowest],
            "timeline": [
                deeds.data(each, zoning) for each in sorted(self.timeline, key=lambda each: -each.at)
            ],
        }


def family_data(profiles: dict[int, Profile], actor: int, zoning: Zoning) -> Json:
    """One inhabitant's profile. A conversation's also lists its agents, the latest first."""
    firsts = [each.first for own, each in reversed(profiles.items()) if own and each.first and not actor]
    agents = [{"id": deeds.inhabitant_id(each.session, each.actor), "type": each.agent} for each in firsts]
    return profiles.get(actor, Profile()).data(zoning) | {"agents": agents}
