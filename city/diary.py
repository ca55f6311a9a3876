"""Follows one live session's journal, for its events and its inhabitants' profiles."""

from contextlib import suppress
from typing import Any

from ..config import paths
from ..history.deeds import Deed
from ..history.index.records import ACTIONS
from ..history.reading.calls import call_key
from ..history.reading.journal import row_of, seconds_of
from ..state import files, journal
from ..state.journal import Event
from .profile import Profile

_STEP_BYTES = 256 << 10
_KEPT = 200  # Of agents, and of calls whose other hooks may yet come.
_TWICE_WITHIN_S = 0.5


class Diary:
    def __init__(self, session: str, project: str) -> None:
        self.session, self.project = session, project
        self.profiles = {0: Profile()}  # By actor.
        self.heard_at = 0.0
        self.is_behind = False
        self._offset = 0
        self._seen: dict[int, Deed] = {}
        self._early: dict[int, Event] = {}  # Ends that came before their starts.

    def catch_up(self) -> list[Deed] | None:
        """The new events, a step at a time. None if nothing was written."""
        step = next(journal.steps(self.session, self._offset, _STEP_BYTES), None)
        if step is None:
            self.is_behind = False
            return None
        events, self._offset = step
        self.is_behind = self._offset < files.size(paths.journal(self.session))
        news: list[Deed] = []
        for event in events:
            with suppress(TypeError, AttributeError):  # A line that is not ours.
                news += filter(None, [self._add(event)])
        lead = self.profiles.pop(0)
        for kept in list[dict[int, Any]]([self._seen, self._early, self.profiles]):
            for key in list(kept)[:-_KEPT]:
                del kept[key]
        self.profiles[0] = lead
        return news

    def _add(self, event: Event) -> Deed | None:
        if event.event in ("PostToolUse", "PostToolUseFailure"):
            self._end(call_key(self.session, event.call_id), event)
        if not (row := row_of(self.session, event)) or row[0] in self._seen:
            return None
        deed = Deed(*row, self.session, self.project)
        profile = self.profiles[deed.actor] = self.profiles.pop(deed.actor, None) or Profile()
        last = profile.last if deed.kind in ("prompt", "answer") else None
        if (
            last
            and (last.kind, last.text) == (deed.kind, deed.text)
            and abs(deed.at - last.at) < _TWICE_WITHIN_S
        ):
            return None  # Its hook is registered twice.
        if deed.kind == "failure" and event.tool:
            deed = deed._replace(tool=event.tool)
        self._seen[deed.key], self.heard_at = deed, max(self.heard_at, deed.at)
        profile.add(deed)
        if deed.kind in ACTIONS and (end := self._early.pop(deed.key, None)):
            self._end(deed.key, end)
        return deed

    def _end(self, key: int, end: Event) -> None:
        if not (call := self._seen.get(key)):
            self._early[key] = end
        elif call.seconds is None:
            seconds = seconds_of(end)
            call = self._seen[key] = call._replace(
                seconds=max(0, end.t - call.at) if seconds is None else seconds
            )
            if call.actor in self.profiles:
                self.profiles[call.actor].end(call)
