"""The keeper's part in alerts: it rings, marks windows and keeps the status segment."""

import os
import subprocess
import time

from ..config.settings import Settings
from ..model.fleet import News
from ..model.recount_timer import RecountTimer
from ..model.today import Today
from ..model.tracker import Tracker
from ..sources.tmux_variable import server_of
from ..tmux.segment import segment, window_mark
from .abandoned import clear_if_we_are_killed
from .alert import Origin, place_of
from .memory import Memory, remember
from .needs import WAITS
from .ringer import Ringer
from .signs import Signs
from .situation import Situation
from .threads import in_thread

_COST_S = 3.0
_COUNTING_SHARE = 0.003
_MARKS = ("finished", "suspended", "limited", "error", "held", "waiting")  # The weakest first.


class Alerter:
    def __init__(self, situation: Situation, memory: Memory) -> None:
        self.ringer, self._situation, self._memory = Ringer(memory), situation, memory
        self._today = Today()
        self._recounts = RecountTimer(self._today, _COUNTING_SHARE)
        self._signs = {socket: Signs(socket) for socket in memory.servers}
        self._marks: dict[str, dict[Origin, str]] = {}  # By server.
        self._segment, self._made_for, self._looks = "", object(), False
        self._usd: float | None = None
        self._costed_at, self._changed, self._ended = 0.0, set[str](), set[str]()
        self._offsets: dict[str, int] = {}
        self._cleaner: subprocess.Popen[bytes] | None = None

    def round(self, news: News, settings: Settings, now: float) -> None:
        situation, ringer = self._situation, self.ringer
        if overviews := {socket: signs.overview for socket, signs in self._signs.items() if signs.overview}:
            for socket in overviews:
                self._signs[socket].overview = None
            ringer.note_looks(overviews, settings, now)
        if self._looks:
            ringer.note_jump()
        ringer.round(situation, settings, now)
        self._note(news)
        if self._signs and abs(now - self._costed_at) >= _COST_S:
            self._count(now)
        if ringer.is_dirty or self._made_for != (situation.version, settings, self._usd):
            self._made_for = (situation.version, settings, self._usd)
            self._design(settings)
        for socket, signs in list(self._signs.items()):
            signs.keep(self._marks.get(socket, {}), self._segment, self._looks)
            if signs.is_gone:  # Any session that is still on it brings it back.
                del self._signs[socket]
        self._remember()
        if self._signs and not self._cleaner:
            self._cleaner = clear_if_we_are_killed()

    def _note(self, news: News) -> None:
        for tracker in news.reviewed:
            socket = server_of(tracker.variable("TMUX"))[0]
            if socket and socket not in self._signs and os.path.exists(socket):
                self._signs[socket] = Signs(socket)
        for tracker in news.studied:
            if self._offsets.get(tracker.id) != tracker.live.offset:
                self._offsets[tracker.id] = tracker.live.offset
                self._changed.add(tracker.id)
        for tracker in news.ended:
            self._offsets.pop(tracker.id, None)
            self._ended.add(tracker.id)

    def _count(self, now: float) -> None:
        is_new_day = self._today.refresh(self._changed | self._ended, now)
        if (
            self._recounts.refresh(self._situation.fleet, self._ended, now)
            or self._changed
            or self._ended
            or is_new_day
        ):
            usd = self._today.cost_usd
            self._usd = usd and round(usd, 2)
        self._costed_at, self._changed, self._ended = now, set[str](), set[str]()

    def _design(self, settings: Settings) -> None:
        is_ascii, marked = settings.statusline_style == "ascii", list[tuple[str, Tracker]]()
        for status in self._situation.statuses.values() if settings.alerts_mark else ():
            need = status.need
            told = need and need.kind in settings.alerts_kinds and self._memory.told.get(need.key)
            if (told and told.kind in WAITS) or status.forwarded:
                marked.append(("waiting", status.tracker))
            elif status.word in ("suspended", "limited"):
                marked.append((status.word, status.tracker))
            elif told and not (told.is_seen or told.watched_at or (need and time.time() < need.sure_at)):
                marked.append((told.kind, status.tracker))
            elif status.state == "held" and "budget" in settings.alerts_kinds:
                marked.append(("held", status.tracker))
        self._marks = {}
        for state, tracker in sorted(marked, key=lambda each: _MARKS.index(each[0])):
            origin = place_of(tracker)
            self._marks.setdefault(origin.socket, {})[origin] = window_mark(state, is_ascii)
        self._segment = segment(self._situation.counts, self._usd, is_ascii)
        self._looks = self.ringer.awaits_a_look

    def _remember(self) -> None:
        memory, profiles = self._memory, self._situation.fleet.profiles
        if (
            self.ringer.is_dirty
            or self._signs.keys() != {*memory.servers}
            or not profiles <= {*memory.profiles}
        ):
            self.ringer.is_dirty, memory.servers, memory.profiles = False, list(self._signs), sorted(profiles)
            remember(memory)

    def close(self) -> None:
        """With no keeper, a mark or a figure would only age."""
        deadline = time.monotonic() + 2
        for thread in [in_thread("tmux", signs.take_down) for signs in self._signs.values()]:
            thread.join(max(0, deadline - time.monotonic()))
        if self._cleaner:
            self._cleaner.communicate(b"\n")
