"""The city's current state, from the same session list that the terminal shows."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ..alerts.reasons import WAITS, AlertReason
from ..config import paths
from ..config.reader import read_settings
from ..history.queries.events import HistoryEvent
from ..reports.session_entry import Entry
from ..reports.session_list import SessionList
from ..sessions.notes import Note, note_of, notes_dir
from ..sessions.projects import project_of
from ..state import files
from ..state.codec import Json
from ..text.times import iso
from . import events, inhabitants
from .budgets import budget_alerts, budgets
from .buildings import BuildingMap
from .events import SessionEvents
from .profile import profile_data

_EVENTS, _FAILURES, _ENDED = 200, 30, 20
_FAILURES_COUNT_S, _ENDED_STAY_S = 600, 86400
_STEPS = 4  # At most so many long journals are read a step further in one refresh.


class _Gone(NamedTuple):
    at: float
    active_at: float
    inhabitant: Json


class Snapshot:
    def __init__(self) -> None:
        self.session_list = SessionList()
        self.building_map = BuildingMap(self.session_list.settings)
        self.events: list[tuple[int, HistoryEvent]] = []  # The latest, each with its sequence number.
        self.count = 0  # How many events have arrived in all.
        self._failures: list[HistoryEvent] = []
        self._events_by_session: dict[str, SessionEvents] = {}
        self._ended: dict[str, _Gone] = {}
        self._last: dict[str, Entry] = {}
        self._notes: dict[str, Note] = {}
        self._stamps: object = None
        self._forgot_at = files.modified_at(paths.forgetting_mark())

    @property
    def is_behind(self) -> bool:
        return any(session_events.is_behind for session_events in self._events_by_session.values())

    def refresh(self, now: float) -> bool:
        """Returns whether anything is new."""
        stamps = list(map(files.stamp, (paths.config_file(), notes_dir(), paths.budgets_file())))
        if is_new := stamps != self._stamps:
            self._stamps, self._notes = stamps, {}
            self.session_list.settings = read_settings()
            self.building_map = BuildingMap(self.session_list.settings)
        is_new |= self._drop_the_forgotten() | self._read()
        if not self.session_list.refresh(now):
            return is_new
        before = self._last
        self._last = {each.key: each for each in self.session_list.entries if each.state != "ended"}
        for key in before.keys() - self._last.keys():
            followed = self._events_by_session.pop(key)
            gone = inhabitants.gone_home(before[key], followed.project, now)
            self._ended[key] = _Gone(now, max(followed.seen_at, before[key].since), gone)
        self._ended = {
            key: each
            for key, each in list(self._ended.items())[-_ENDED:]
            if key not in self._last and now - each.at < _ENDED_STAY_S
        }
        for key, entry in self._last.items():
            self._events_by_session.setdefault(key, SessionEvents(entry.id, "")).project = _project(entry)
        if self._last.keys() - before.keys():
            self._read()
        return True

    def _drop_the_forgotten(self) -> bool:
        """After `cockpit forget`, those sessions' journals are read again for what they still hold."""
        if (forgot_at := files.modified_at(paths.forgetting_mark())) in (0, self._forgot_at):
            return False
        self._forgot_at = forgot_at
        from ..history.health import was_forgotten  # It loads SQLite.

        @cache
        def is_kept(session: str) -> bool:
            return not was_forgotten([session])

        self.events = [(number, each) for number, each in self.events if is_kept(each.session)]
        self._failures = [each for each in self._failures if is_kept(each.session)]
        self._ended = {key: each for key, each in self._ended.items() if is_kept(key)}
        for key, each in self._events_by_session.items():
            if not is_kept(each.session):
                self._events_by_session[key] = SessionEvents(each.session, each.project)
        return True

    def _read(self) -> bool:
        is_new, steps = False, itertools.count()
        for key, session_events in self._events_by_session.items():
            may_read = not session_events.is_behind or next(steps) < _STEPS
            news = session_events.catch_up() if may_read else None
            if (status := self.session_list.statuses.by_id.get(key)) and status.watcher.tail.failures:
                news = [*(news or ()), *session_events.take_failures(status.watcher.tail.failures)]
            if news is not None:
                self.session_list.statuses.watchers.wake(key)
                self.events = _latest([*self.events, *enumerate(news, self.count + 1)], _EVENTS)
                failures = (*self._failures, *(each for each in news if each.kind == "failure"))
                self._failures = [each for _, each in _latest(enumerate(failures), _FAILURES)]
                self.count, is_new = self.count + len(news), True
        return is_new

    def _note(self, session: str) -> Note:
        if session not in self._notes:
            self._notes[session] = note_of(session)
        return self._notes[session]

    def _inhabitants(self) -> list[Json]:
        found: dict[str, tuple[Iterable[Json], float]] = {}  # By session, with the time of its last activity.
        for entry in self.session_list.entries:
            followed = self._events_by_session.get(entry.key)
            if followed and (status := self.session_list.statuses.by_id.get(entry.key)):
                is_stopped = entry.state in ("waiting", "held")
                seen_at = math.inf if is_stopped else max(followed.seen_at, entry.since)
                people = inhabitants.with_agents(entry, status.watcher, followed, self.building_map)
                found[entry.id] = people, seen_at
            else:
                active_at = gone.active_at if (gone := self._ended.get(entry.key)) else entry.since
                found[entry.id] = [inhabitants.of_session(entry, _project(entry))], active_at
        for key, gone in reversed(self._ended.items()):
            renamed: Json = {"nickname": self._note(key).nickname or None}
            found.setdefault(key, ([gone.inhabitant | renamed], gone.active_at))
        return [
            each | {"hidden": self._note(key).hidden_at > active_at}
            for key, (people, active_at) in found.items()
            for each in people
        ]

    def _reasons(self) -> Iterator[tuple[Entry, str, AlertReason]]:
        """Each with the inhabitant that it is about."""
        for key, entry in self._last.items():
            status = self.session_list.statuses.by_id[key]
            own = inhabitants.waits_of(entry, status.watcher) or [(entry.id, entry.reason)]
            warnings = ((entry.id, each) for each in status.warnings)
            for inhabitant, reason in (*(() if entry.is_forwarded else own), *warnings):
                if reason and reason.sure_at <= self.session_list.now:
                    yield entry, inhabitant, reason
        for entry, reason in budget_alerts(self.session_list):
            yield entry, entry.id, reason

    def _alerts(self) -> list[Json]:
        return [
            self.session_list.alert_of(entry, reason).data()
            | {"id": reason.key, "inhabitant": inhabitant, "waits": reason.kind in WAITS}
            | {"project": _project(entry) or None}
            for entry, inhabitant, reason in self._reasons()
        ]

    def data(self) -> Json:
        session_list = self.session_list
        failures = [each for each in self._failures if session_list.now - each.at < _FAILURES_COUNT_S]
        return {
            "inhabitants": self._inhabitants(),
            "alerts": self._alerts(),
            "failures": [events.event_data(each, self.building_map) for each in failures],
            **session_list.totals(),
            "budgets": budgets(session_list),
            "forgot_at": iso(self._forgot_at) if self._forgot_at else None,
        }

    def profile(self, inhabitant: str) -> Json | None:
        """None unless a live session's journal tells all of the inhabitant, its failures too."""
        session, actor = events.split_id(inhabitant)
        followed, status = self._events_by_session.get(session), self.session_list.statuses.by_id.get(session)
        if not (followed and status) or status.watcher.registered or status.watcher.ref.is_shared:
            return None
        return (
            profile_data(followed.profiles, actor, self.building_map) if actor in followed.profiles else None
        )


def _project(entry: Entry) -> str:
    return project_of(entry.origin.ref.project) if entry.origin.ref.project else ""


def _latest(numbered: Iterable[tuple[int, HistoryEvent]], most: int) -> list[tuple[int, HistoryEvent]]:
    """The latest events, without duplicates: a resumed session's journal is read again from its start."""
    once = {pair[1].key: pair for pair in numbered}
    return sorted(once.values(), key=lambda pair: pair[1].at)[-most:]
