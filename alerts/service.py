"""The keeper's part in alerts: sending them, marking windows and updating the status segment."""

import os
import subprocess
import time

from ..config.settings import Settings
from ..sessions.backfill_timer import BackfillTimer
from ..sessions.live.watcher import Watcher
from ..sessions.live.watchers import News
from ..sessions.spend.today import Today
from ..system.threads import in_thread, join_all
from ..system.tmux_env import server_of
from ..tmux.status_bar import segment, window_mark
from .abandoned import clear_if_we_are_killed
from .channels.tmux import ServerMarks
from .origin import Origin, place_of
from .reasons import WAITS
from .scheduler import Scheduler
from .sent_log import SentLog, save_sent_log
from .session_status import SessionStatuses

_COST_S = 3.0
_COUNTING_SHARE = 0.003
_MARKS = ("finished", "suspended", "limited", "error", "looping", "held", "waiting")  # The weakest first.


class AlertService:
    def __init__(self, statuses: SessionStatuses, sent_log: SentLog) -> None:
        self.scheduler, self._statuses, self._sent_log = Scheduler(sent_log), statuses, sent_log
        self._today = Today()
        self._backfill = BackfillTimer(self._today, _COUNTING_SHARE)
        self._servers = {socket: ServerMarks(socket) for socket in sent_log.servers}
        self._marks: dict[str, dict[Origin, str]] = {}  # By server.
        self._segment, self._made_for, self._tracks_focus = "", object(), False
        self._usd: float | None = None
        self._costed_at, self._changed, self._ended = 0.0, set[str](), set[str]()
        self._offsets: dict[str, int] = {}
        self._cleaner: subprocess.Popen[bytes] | None = None

    def round(self, news: News, settings: Settings, now: float) -> None:
        statuses, scheduler = self._statuses, self.scheduler
        if overviews := {socket: each.overview for socket, each in self._servers.items() if each.overview}:
            for socket in overviews:
                self._servers[socket].overview = None
            scheduler.note_focus(overviews, settings, now)
        if self._tracks_focus:
            scheduler.note_jump()
        scheduler.round(statuses, settings, now)
        self._note_news(news)
        if self._servers and abs(now - self._costed_at) >= _COST_S:
            self._count_cost(now)
        if scheduler.is_dirty or self._made_for != (statuses.version, settings, self._usd):
            self._made_for = (statuses.version, settings, self._usd)
            self._plan_marks(settings)
        for socket, server in list(self._servers.items()):
            server.keep(self._marks.get(socket, {}), self._segment, self._tracks_focus)
            if server.is_gone:  # A session that still runs on the server adds it again.
                del self._servers[socket]
        self._save_sent_log()
        if self._servers and not self._cleaner:
            self._cleaner = clear_if_we_are_killed()

    def _note_news(self, news: News) -> None:
        for watcher in news.reviewed:
            socket = server_of(watcher.variable("TMUX"))[0]
            if socket and socket not in self._servers and os.path.exists(socket):
                self._servers[socket] = ServerMarks(socket)
        for watcher in news.studied:
            if self._offsets.get(watcher.id) != watcher.hooks.offset:
                self._offsets[watcher.id] = watcher.hooks.offset
                self._changed.add(watcher.id)
        for watcher in news.ended:
            self._offsets.pop(watcher.id, None)
            self._ended.add(watcher.id)

    def _count_cost(self, now: float) -> None:
        is_new_day = self._today.refresh(self._changed | self._ended, now)
        has_backfilled = self._backfill.refresh(self._statuses.watchers, self._ended, now)
        if has_backfilled or self._changed or self._ended or is_new_day:
            usd = self._today.cost_usd
            self._usd = usd and round(usd, 2)
        self._costed_at, self._changed, self._ended = now, set[str](), set[str]()

    def _plan_marks(self, settings: Settings) -> None:
        is_ascii, marked = settings.statusline_style == "ascii", list[tuple[str, Watcher]]()
        for status in self._statuses.by_id.values() if settings.alerts_mark else ():
            reason = status.reason
            sent = reason and reason.kind in settings.alerts_kinds and self._sent_log.told.get(reason.key)
            asks = status.asks and "finished" in settings.alerts_kinds
            if (sent and sent.kind in WAITS) or status.forwarded or asks:
                marked.append(("waiting", status.watcher))
            elif status.word in ("suspended", "limited") or (
                status.word == "looping" and "loop" in settings.alerts_kinds
            ):
                marked.append((status.word, status.watcher))
            elif sent and not (sent.is_seen or sent.watched_at or (reason and time.time() < reason.sure_at)):
                marked.append((sent.kind, status.watcher))
            elif status.state == "held" and "budget" in settings.alerts_kinds:
                marked.append(("held", status.watcher))
        self._marks = {}
        for state, watcher in sorted(marked, key=lambda each: _MARKS.index(each[0])):
            origin = place_of(watcher)
            self._marks.setdefault(origin.socket, {})[origin] = window_mark(state, is_ascii)
        self._segment = segment(self._statuses.counts, self._usd, is_ascii)
        self._tracks_focus = self.scheduler.depends_on_focus

    def _save_sent_log(self) -> None:
        sent_log, profiles = self._sent_log, self._statuses.watchers.profiles
        has_new_places = self._servers.keys() != {*sent_log.servers} or not profiles <= {*sent_log.profiles}
        if self.scheduler.is_dirty or has_new_places:
            self.scheduler.is_dirty = False
            sent_log.servers, sent_log.profiles = list(self._servers), sorted(profiles)
            save_sent_log(sent_log)

    def close(self) -> None:
        """Removes the marks and the segment, which would go stale without the keeper."""
        join_all([in_thread("tmux", server.take_down) for server in self._servers.values()], 2)
        if self._cleaner:
            self._cleaner.communicate(b"\n")
