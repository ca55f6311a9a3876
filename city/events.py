"""Follows one live session's journal, for its events and its inhabitants' profiles."""

from collections import deque
from contextlib import suppress
from typing import Any

from ..config import paths
from ..history.index.records import MAIN
from ..history.ingest.calls import call_key, gist_of
from ..history.ingest.journal import row_of
from ..history.queries.events import HistoryEvent
from ..sessions.live.open_calls import CallPairs
from ..state import files, journal
from ..state.codec import Json
from ..state.journal import Event
from ..text.times import iso
from .buildings import BuildingMap
from .profile import Profile

_STEP_BYTES = 256 << 10
_KEPT = 200  # Of agents, and of calls whose other hooks may yet come.
_TWICE_WITHIN_S = 0.5


class SessionEvents:
    def __init__(self, session: str, project: str) -> None:
        self.session, self.project = session, project
        self.profiles = {0: Profile()}  # By actor.
        self.seen_at = 0.0
        self.is_behind = False
        self._offset = 0
        self._seen: dict[int, HistoryEvent] = {}
        self._pairs = CallPairs()

    def catch_up(self) -> list[HistoryEvent] | None:
        """The new events, a step at a time. None if nothing was written."""
        step = next(journal.steps(self.session, self._offset, _STEP_BYTES), None)
        if step is None:
            self.is_behind = False
            return None
        events, self._offset = step
        self.is_behind = self._offset < files.size(paths.journal(self.session))
        news: list[HistoryEvent] = []
        for event in events:
            with suppress(TypeError, AttributeError):  # A line that is not ours.
                news += filter(None, [self._add(event)])
                self._note_end(event)
        lead = self.profiles.pop(0)
        for kept in list[dict[int, Any]]([self._seen, self.profiles]):
            for key in list(kept)[:-_KEPT]:
                del kept[key]
        self.profiles[0] = lead
        self._pairs.trim()
        return news

    def take_failures(self, failures: deque[Event]) -> list[HistoryEvent]:
        """Those that only the transcript tells of."""
        taken = [failures.popleft() for _ in range(len(failures))]
        for each in taken:
            each.cause = gist_of(each.cause)
        return list(filter(None, map(self._add, taken)))

    def _add(self, event: Event) -> HistoryEvent | None:
        if not (row := row_of(self.session, event)) or row[0] in self._seen:
            return None
        found = HistoryEvent(*row, self.session, self.project)
        profile = self.profiles[found.actor] = self.profiles.pop(found.actor, None) or Profile()
        last = profile.last if found.kind in ("prompt", "answer") else None
        is_same = last and (last.kind, last.text) == (found.kind, found.text)
        if last and is_same and abs(found.at - last.at) < _TWICE_WITHIN_S:
            return None  # Its hook is registered twice.
        if found.kind == "failure" and event.tool:
            found = found._replace(tool=event.tool)
        self._seen[found.key], self.seen_at = found, max(self.seen_at, found.at)
        profile.add(found)
        return found

    def _note_end(self, event: Event) -> None:
        pair, key = self._pairs.add(event), call_key(self.session, event.call_id)
        if pair and pair.end and (call := self._seen.get(key)) and call.seconds is None:
            call = self._seen[key] = call._replace(seconds=pair.seconds)
            if call.actor in self.profiles:
                self.profiles[call.actor].end(call)


def inhabitant_id(session: str, actor: int) -> str:
    return f"{session}/{actor}" if actor else session


def split_id(inhabitant: str) -> tuple[str, int]:
    session, _, actor = inhabitant.rpartition("/")
    return (session, int(actor)) if session and actor.isdecimal() and len(actor) < 11 else (inhabitant, 0)


def event_data(event: HistoryEvent, building_map: BuildingMap) -> Json:
    return {
        "id": f"{event.key:x}",
        "time": iso(event.at),
        "inhabitant": inhabitant_id(event.session, event.actor),
        "session_id": event.session,
        "project": event.project or None,
        "agent": None if event.agent == MAIN else event.agent,
        "kind": event.kind,
        "tool": event.tool or None,
        "text": event.subject,
        "duration_s": event.seconds,
        "building": building_map.of(event.kind, event.tool),
    }
