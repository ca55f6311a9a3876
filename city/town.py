"""The city as it is now, from the same board of sessions that the terminal shows."""

import itertools
import math
from collections.abc import Iterable

from ..alerts.needs import WAITS
from ..config import paths
from ..config.reader import read_settings
from ..history.deeds import Deed
from ..history.projects import project_of
from ..model.notes import note_of, notes_dir
from ..reports.board import Board, Entry
from ..state import files
from ..state.codec import Json
from ..text.times import iso
from . import deeds, inhabitants
from .budgets import budget_needs, budgets
from .buildings import Zoning
from .diary import Diary
from .profile import family_data

_EVENTS, _FAILURES, _ENDED = 200, 30, 20
_FAILURES_COUNT_S, _ENDED_STAY_S = 600, 86400
_STEPS = 4  # Of long journals, in one refresh.


class Town:
    def __init__(self) -> None:
        self.board = Board()
        self.zoning = Zoning(self.board.settings)
        self.events: list[tuple[int, Deed]] = []  # The latest, each with the number that it came as.
        self.count = 0  # Of all that came.
        self._failures: list[Deed] = []
        self._diaries: dict[str, Diary] = {}
        self._ended: dict[str, tuple[float, Json]] = {}
        self._last: dict[str, Entry] = {}
        self._hidden_at: dict[str, float] = {}
        self._stamps: object = None

    @property
    def is_behind(self) -> bool:
        return any(diary.is_behind for diary in self._diaries.values())

    def refresh(self, now: float) -> bool:
        """Returns whether anything is new."""
        stamps = [files.stamp(path) for path in (paths.config_file(), notes_dir(), paths.budgets_file())]
        if is_new := stamps != self._stamps:
            self._stamps, self._hidden_at = stamps, {}
            self.board.settings = read_settings()
            self.zoning = Zoning(self.board.settings)
        is_new |= self._read()
        if not self.board.refresh(now):
            return is_new
        before = self._last
        self._last = {each.key: each for each in self.board.entries if each.state != "ended"}
        for key in before.keys() - self._last.keys():
            gone = inhabitants.of_session(before[key], self._diaries.pop(key).project)
            gone |= {"status": "ended", "flags": [], "resumes_at": None}
            gone |= {"since": iso(now), "building": None, "pane": None, "command": None}
            self._ended[key] = (now, gone)
        self._ended = {
            key: each
            for key, each in list(self._ended.items())[-_ENDED:]
            if key not in self._last and now - each[0] < _ENDED_STAY_S
        }
        for key, entry in self._last.items():
            self._diaries.setdefault(key, Diary(entry.id, "")).project = _project(entry)
        if self._last.keys() - before.keys():
            self._read()
        return True

    def _read(self) -> bool:
        is_new, steps = False, itertools.count()
        for key, diary in self._diaries.items():
            if (not diary.is_behind or next(steps) < _STEPS) and (news := diary.catch_up()) is not None:
                self.board.situation.fleet.wake(key)
                self.events = _latest([*self.events, *enumerate(news, self.count + 1)], _EVENTS)
                failures = (*self._failures, *(each for each in news if each.kind == "failure"))
                self._failures = [each for _, each in _latest(enumerate(failures), _FAILURES)]
                self.count, is_new = self.count + len(news), True
        return is_new

    def _is_hidden(self, session: str, heard_at: float) -> bool:
        if session not in self._hidden_at:
            self._hidden_at[session] = note_of(session).hidden_at
        return self._hidden_at[session] > heard_at

    def _inhabitants(self) -> list[Json]:
        families: dict[str, tuple[Iterable[Json], float]] = {}  # With when each was last heard of.
        for entry in self.board.entries:
            diary, status = self._diaries.get(entry.key), self.board.situation.statuses.get(entry.key)
            if diary and status:
                heard_at = (
                    math.inf if entry.state in ("waiting", "held") else max(diary.heard_at, entry.since)
                )
                families[entry.id] = (
                    inhabitants.of_family(entry, status.tracker, diary, self.zoning),
                    heard_at,
                )
            else:
                families[entry.id] = [inhabitants.of_session(entry, _project(entry))], entry.since
        for key, (at, gone) in reversed(self._ended.items()):
            families.setdefault(key, ([gone], at))
        return [
            each | {"hidden": self._is_hidden(key, heard_at)}
            for key, (family, heard_at) in families.items()
            for each in family
        ]

    def _alerts(self) -> list[Json]:
        board = self.board
        needs = [
            (entry, need)
            for key, entry in self._last.items()
            for need in (None if entry.is_forwarded else entry.need, *board.situation.statuses[key].warnings)
            if need and need.sure_at <= board.now
        ]
        return [
            board.alert_of(entry, need).data()
            | {"id": need.key, "waits": need.kind in WAITS, "project": _project(entry) or None}
            for entry, need in (*needs, *budget_needs(board))
        ]

    def data(self) -> Json:
        board = self.board
        return {
            "inhabitants": self._inhabitants(),
            "alerts": self._alerts(),
            "failures": [
                deeds.data(each, self.zoning)
                for each in self._failures
                if board.now - each.at < _FAILURES_COUNT_S
            ],
            "today_usd": board.today.cost_usd,
            "waited_today_s": board.today.all_waited_s,
            "limits": board.limits_data(),
            "budgets": budgets(board),
        }

    def profile(self, inhabitant: str) -> Json | None:
        """None if no journal of a live session tells of it."""
        session, actor = deeds.split_id(inhabitant)
        diary, status = self._diaries.get(session), self.board.situation.statuses.get(session)
        is_known = diary and status and not status.tracker.registered and actor in diary.profiles
        return family_data(diary.profiles, actor, self.zoning) if diary and is_known else None


def _project(entry: Entry) -> str:
    return project_of(entry.origin.known.project) if entry.origin.known.project else ""


def _latest(numbered: Iterable[tuple[int, Deed]], most: int) -> list[tuple[int, Deed]]:
    """Each once: the journal of a session that is resumed is read again."""
    once = {pair[1].key: pair for pair in numbered}
    return sorted(once.values(), key=lambda pair: pair[1].at)[-most:]
