"""Every live session of this user, each looked at as often as its state asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..config import paths
from ..sources import registry
from ..state import files
from ..state.log import log
from ..state.prompts import JITTER_S
from .known import names_in, registered
from .tracker import Depth, Tracker

_SETTLED_S = 1.1 * JITTER_S  # For so long after an event, what follows from it can change with time alone.
_IDLE_GLANCE_S = 0.4
_PULSE_S = 1.9  # Whether its process lives, and whether one that works has ended something in silence.
_REVIEW_S = 3.5
# Many sessions take turns.
_IDLE_PULSES_PER_S, _REVIEWS_PER_S = 25, 3
_LIST_S = 3.5


@dataclass
class _Times:
    news_at: float = 0.0
    is_settled: bool = False
    rests: bool = False  # Idle, and settled.
    pulsed_at: float = 0.0
    reviewed_at: float = 0.0

    @property
    def depth(self) -> Depth:
        """Where news of it would show first."""
        if not self.is_settled:
            return "everything"
        return "registry" if self.rests else "journal"


@dataclass
class News:
    studied: list[Tracker] = field(default_factory=list[Tracker])
    reviewed: list[Tracker] = field(default_factory=list[Tracker])  # Of those.
    ended: list[Tracker] = field(default_factory=list[Tracker])


class Fleet:
    def __init__(self, keeps: bool, profiles: Iterable[str] = ()) -> None:
        self.trackers: dict[str, Tracker] = {}
        self.profiles = {paths.profile(), paths.default_profile(), *profiles}
        self._glanced_at = 0.0
        self._keeps, self._times = keeps, dict[str, _Times]()
        self._active_dir, self._listed_at = paths.active_dir(), 0.0
        self._stamps: dict[str, files.Stamp | None] = {}  # Of folders, and of the files of what has ended.
        self._is_sorted = True

    @property
    def rests(self) -> bool:
        return all(times.rests for times in self._times.values())

    def refresh(self, now: float) -> News:
        news, is_due = News(), abs(now - self._listed_at) >= _LIST_S
        self._listed_at = now if is_due else self._listed_at
        if self._is_new(self._active_dir) or is_due:
            self._adopt_heard()
        if abs(now - self._glanced_at) >= _IDLE_GLANCE_S:
            self._glanced_at, due = now, list(self.trackers.values())
        else:
            due = [self.trackers[name] for name, times in self._times.items() if not times.rests]
        self._follow(due, now, news)
        unheard = [
            tracker
            for profile in self.profiles
            if self._is_new(f"{profile}/sessions") or is_due
            for tracker in self._adopt_registered(profile)
        ]
        self._follow(unheard, now, news)
        if not self._is_sorted:
            self._is_sorted = True
            for tracker in _replaced(list(self.trackers.values())):
                self._retire(tracker, news)
                self._stamps.pop(registry.entry_path(tracker.known.profile, tracker.pid), None)
        news.studied = [each for each in news.studied if each.id in self.trackers]
        return news

    def wake(self, name: str) -> None:
        """For one who has seen its journal grow: the next refresh looks at it, even if it rests."""
        if times := self._times.get(name):
            times.is_settled = times.rests = False

    def _is_new(self, path: str) -> bool:
        before, self._stamps[path] = self._stamps.get(path), files.stamp(path)
        return self._stamps[path] != before

    def _adopt(self, tracker: Tracker) -> Tracker:
        self.trackers[tracker.id], self._times[tracker.id] = tracker, _Times()
        return tracker

    def _adopt_heard(self) -> None:
        """If the cache was deleted, the sessions that we know go on."""
        for name in names_in(self._active_dir):
            tracker = self.trackers.get(name)
            is_wanted = (not tracker or tracker.registered) and name == paths.file_name(name)
            # The mark of one that has ended stays until a keeper takes it away.
            if is_wanted and (self._keeps or self._is_new(paths.active_mark(name))):
                self._adopt(Tracker(name, self._keeps))

    def _adopt_registered(self, profile: str) -> list[Tracker]:
        taken = {f"{tracker.pid}.json" for tracker in self.trackers.values()}
        adopted: list[Tracker] = []
        for name in names_in(f"{profile}/sessions"):
            path = f"{profile}/sessions/{name}"
            if name not in taken and name.endswith(".json") and self._is_new(path):
                entry = registry.read_entry(path)
                name = paths.file_name(entry.session_id) if entry else ""
                if entry and entry.pid and entry.session_id:
                    if name in self.trackers:  # It is open in two terminals.
                        name += f"-{entry.pid}"
                    adopted.append(self._adopt(Tracker(name, self._keeps, registered(entry, profile))))
        return adopted

    def _follow(self, trackers: list[Tracker], now: float, news: News) -> None:
        review_s = max(_REVIEW_S, len(self.trackers) / _REVIEWS_PER_S)
        idle_pulse_s = max(_PULSE_S, len(self.trackers) / _IDLE_PULSES_PER_S)
        for tracker in trackers:
            try:
                if not self._look_at(tracker, now, review_s, idle_pulse_s, news):
                    self._retire(tracker, news)
            except Exception as error:  # Its trouble is not the others'. Its next hook brings it back.
                log("keeper", error)
                self._retire(tracker, news)

    def _look_at(
        self, tracker: Tracker, now: float, review_s: float, idle_pulse_s: float, news: News
    ) -> bool:
        """Returns whether it lives."""
        times, pid = self._times[tracker.id], tracker.pid
        takes_pulse = abs(now - times.pulsed_at) >= (idle_pulse_s if times.rests else _PULSE_S)
        if is_news := tracker.glance("everything" if takes_pulse else times.depth):
            times.news_at, times.is_settled, times.rests = now, False, False
        elif times.rests and not takes_pulse:
            return True
        if is_new := tracker.pid != pid or not times.reviewed_at:
            self._is_sorted, self._listed_at = False, 0.0 if times.reviewed_at else self._listed_at
            self.profiles.add(tracker.known.profile)
        is_reviewed = is_new or abs(now - times.reviewed_at) >= review_s
        if takes_pulse or is_reviewed:
            times.pulsed_at = now
            if tracker.has_died(now, surely=is_reviewed):
                return False
        if is_reviewed:
            times.reviewed_at = now
            tracker.review()
            news.reviewed.append(tracker)
        if settles := not times.is_settled and abs(now - times.news_at) >= _SETTLED_S:
            times.is_settled, times.rests = True, tracker.is_idle
        is_wanted = is_news or is_reviewed or settles
        if (is_wanted or (takes_pulse and not times.rests)) and (tracker.study(now) or is_wanted):
            news.studied.append(tracker)
        return not (is_news and tracker.has_left())

    def _retire(self, tracker: Tracker, news: News) -> None:
        del self.trackers[tracker.id], self._times[tracker.id]
        news.ended.append(tracker)
        if tracker.registered and tracker.entry.session_id not in ("", tracker.known.id):
            self._stamps.pop(registry.entry_path(tracker.known.profile, tracker.pid), None)
            self._listed_at = 0.0


def _replaced(trackers: list[Tracker]) -> list[Tracker]:
    """A process runs one session at a time, so `/clear` and `/resume` end the one before."""
    ordered = sorted(trackers, key=lambda tracker: (not tracker.registered, tracker.known.since))
    newest = {tracker.pid: tracker for tracker in ordered}
    return [tracker for tracker in trackers if tracker.pid and newest[tracker.pid] is not tracker]
