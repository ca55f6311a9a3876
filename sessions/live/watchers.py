"""Every live session of this user, each looked at as often as its state asks for."""

from collections.abc import Iterable

from msgspec import Struct

from ...clients.catalog import client_at, own_profiles
from ...config import paths
from ...state.keeper_state import overlaps_mark
from ...state.log import log
from ...state.prompts import JITTER_S
from ...system.listing import names_in
from ...system.stamps import Stamps
from ..ref import registered
from .shared import note_end
from .watcher import Depth, Watcher

_SETTLED_S = 1.1 * JITTER_S  # For this long after an event, a status can change with time alone.
_IDLE_GLANCE_S = 0.4
_PULSE_S = 1.9  # How often to check that the process lives, and for ends that fired no hook.
_REVIEW_S = 3.5
# With many sessions, each is looked at less often, to stay within these rates.
_BUSY_PULSES_PER_S, _IDLE_PULSES_PER_S, _REVIEWS_PER_S = 25, 12, 2
_LIST_S = 3.5


class _Times(Struct):
    news_at: float = 0.0
    is_settled: bool = False
    rests: bool = False  # Idle, and settled.
    pulsed_at: float = 0.0
    reviewed_at: float = 0.0

    @property
    def depth(self) -> Depth:
        """Where news of the session would show first."""
        if not self.is_settled:
            return "everything"
        return "registry" if self.rests else "journal"


class News(Struct):
    studied: list[Watcher] = []
    reviewed: list[Watcher] = []  # A part of `studied`.
    ended: list[Watcher] = []


class Watchers:
    def __init__(self, keeps: bool, profiles: Iterable[str] = ()) -> None:
        self.by_id: dict[str, Watcher] = {}
        self.profiles = {*own_profiles(), paths.default_profile(), *profiles}
        self._glanced_at = 0.0
        self._keeps, self._times = keeps, dict[str, _Times]()
        self._active_dir, self._listed_at = paths.active_dir(), 0.0
        self._stamps = Stamps()  # Of folders, and of the files of what has ended.
        self._is_sorted = True

    @property
    def rests(self) -> bool:
        return all(times.rests for times in self._times.values())

    def refresh(self, now: float) -> News:
        news, is_due = News(), abs(now - self._listed_at) >= _LIST_S
        self._listed_at = now if is_due else self._listed_at
        if self._stamps.is_new(self._active_dir) or is_due:
            self._adopt_from_hooks()
        if not self._keeps and self._stamps.is_new(overlaps_mark()):
            for name in self.by_id:
                self.wake(name)
        if abs(now - self._glanced_at) >= _IDLE_GLANCE_S:
            self._glanced_at = now
            due = [
                each
                for name, each in self.by_id.items()
                if not self._is_at_rest(each, self._times[name], now)
            ]
        else:
            due = [self.by_id[name] for name, times in self._times.items() if not times.rests]
        self._follow(due, now, news)
        without_hooks = [
            watcher
            for profile in self.profiles
            if self._stamps.differs(profile, client_at(profile).registry_stamp()) or is_due
            for watcher in self._adopt_registered(profile)
        ]
        self._follow(without_hooks, now, news)
        if not self._is_sorted:
            self._is_sorted = True
            for watcher in _replaced(list(self.by_id.values())):
                self._retire(watcher, news)
                self._stamps.pop(f"{watcher.ref.profile} {watcher.ref.listing}", None)
        news.studied = [each for each in news.studied if each.id in self.by_id]
        return news

    def _is_at_rest(self, watcher: Watcher, times: _Times, now: float) -> bool:
        """The usual case in a crowd, told with one `stat`."""
        return times.rests and abs(now - times.pulsed_at) < self._pulse_s(times) and watcher.has_same_entry()

    def _pulse_s(self, times: _Times) -> float:
        return max(_PULSE_S, len(self.by_id) / (_IDLE_PULSES_PER_S if times.rests else _BUSY_PULSES_PER_S))

    def wake(self, name: str) -> None:
        """Has the next refresh look at a session even if it rests, for a caller that saw its journal grow."""
        if times := self._times.get(name):
            times.is_settled = times.rests = False

    def _adopt(self, watcher: Watcher) -> Watcher:
        self.by_id[watcher.id], self._times[watcher.id] = watcher, _Times()
        return watcher

    def _adopt_from_hooks(self) -> None:
        """If the cache was deleted, the sessions that we know go on."""
        for name in names_in(self._active_dir):
            watcher = self.by_id.get(name)
            is_wanted = (not watcher or watcher.registered) and name == paths.file_name(name)
            # The mark of an ended session stays until a keeper takes it away.
            if is_wanted and (self._keeps or self._stamps.is_new(paths.active_mark(name))):
                self._adopt(Watcher(name, self._keeps))

    def _adopt_registered(self, profile: str) -> list[Watcher]:
        client, adopted = client_at(profile), list[Watcher]()
        taken = {each.ref.listing for each in self.by_id.values()}
        for listing in client.registered():
            is_new = listing not in taken and self._stamps.differs(
                f"{profile} {listing}", client.registry_stamp(listing)
            )
            entry = is_new and client.registry_entry(listing)
            if entry and entry.is_complete:
                name = paths.file_name(entry.session_id)
                name += f"-{entry.pid}" if name in self.by_id else ""  # The session is open in two terminals.
                watcher = Watcher(name, self._keeps, registered(entry, profile), registered=True)
                adopted.append(self._adopt(watcher))
        return adopted

    def _follow(self, watchers: list[Watcher], now: float, news: News) -> None:
        for watcher in watchers:
            try:
                if not self._look_at(watcher, now, news):
                    self._retire(watcher, news)
            except Exception as error:  # The other sessions go on. A hook brings this session back.
                log("keeper", error)
                self._retire(watcher, news)

    def _look_at(self, watcher: Watcher, now: float, news: News) -> bool:
        """Returns whether the session is still live."""
        times, pid = self._times[watcher.id], watcher.pid
        takes_pulse = abs(now - times.pulsed_at) >= self._pulse_s(times)
        if is_news := watcher.glance("everything" if takes_pulse else times.depth):
            times.news_at, times.is_settled, times.rests = now, False, False
        elif times.rests and not takes_pulse:
            return True
        if is_new := watcher.pid != pid or not times.reviewed_at:
            self._is_sorted, self._listed_at = False, 0.0 if times.reviewed_at else self._listed_at
            self.profiles.add(watcher.ref.profile)
        review_s = max(_REVIEW_S, len(self.by_id) / _REVIEWS_PER_S)
        is_reviewed = is_new or abs(now - times.reviewed_at) >= review_s
        if takes_pulse or is_reviewed:
            times.pulsed_at = now
            if watcher.has_died(now, surely=is_reviewed):
                return False
        if is_reviewed:
            times.reviewed_at = now
            watcher.review()
            news.reviewed.append(watcher)
        if settles := not times.is_settled and abs(now - times.news_at) >= _SETTLED_S:
            times.is_settled, times.rests = True, watcher.is_idle
        is_wanted = is_news or is_reviewed or settles
        is_wanted = is_wanted or ((takes_pulse or not times.is_settled) and watcher.has_late_rows())
        if (is_wanted or (takes_pulse and not times.rests)) and (
            watcher.study(now, is_news and not is_reviewed) or is_wanted
        ):
            news.studied.append(watcher)
        return not (is_news and watcher.has_left())

    def _retire(self, watcher: Watcher, news: News) -> None:
        del self.by_id[watcher.id], self._times[watcher.id]
        news.ended.append(watcher)
        if watcher.was_placed:
            note_end(watcher)
        if watcher.ref.is_shared or (
            watcher.registered and watcher.entry.session_id not in ("", watcher.ref.id)
        ):
            self._stamps.pop(f"{watcher.ref.profile} {watcher.ref.listing}", None)
            self._listed_at = 0.0


def _replaced(watchers: list[Watcher]) -> list[Watcher]:
    """A process runs one session at a time, so `/clear` and `/resume` end the earlier session."""
    ordered = sorted(watchers, key=lambda watcher: (not watcher.registered, watcher.ref.since))
    newest = {watcher.ref.listing: watcher for watcher in ordered}
    return [watcher for watcher in watchers if watcher.pid and newest[watcher.ref.listing] is not watcher]
