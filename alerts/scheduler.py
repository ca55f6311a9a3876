"""Decides when alerts are sent: once each, in batches, and not while the user is looking at the session."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from ..config.settings import Settings
from ..sessions.live.watcher import Watcher
from ..state import journal
from ..system.threads import in_thread
from ..tmux.overview import Overview
from .alert import Alert
from .channels.dispatch import Delivery, chosen, is_quiet
from .channels.tmux import Servers
from .origin import Origin, origin_of, place_of
from .reasons import WAITS, AlertReason
from .sent_log import Sent, SentLog, jump_stamp, last_jump
from .session_status import SessionStatuses

# An alert waits the first time for its hook and for other alerts. A batch waits at most the second time.
_GATHER_S, _GATHER_AT_MOST_S = 0.35, 0.6
_STALE_S = 60  # The end of a turn is not announced later than this.
_KEPT_S = {"limit": 8 * 86400, "context": 86400, "loop": 86400}
_ENDS = ("finished", "error")
_AFTER_WAITS = ("asks", "loop", "collision", "error", "limit", "context", "cache", "finished")


class Scheduler:
    def __init__(self, sent_log: SentLog) -> None:
        self.sent_log, self.is_dirty = sent_log, False
        self.open: dict[str, tuple[AlertReason, Watcher]] = {}
        self.due_at: float | None = None
        self._version, self._jump_stamp = -1, jump_stamp()
        self._deliveries: list[Delivery] = []

    def round(self, statuses: SessionStatuses, settings: Settings, now: float) -> None:
        if statuses.version != self._version:
            self._version = statuses.version
            self._update_open(statuses, now)
        pending = {key: since for key in self.open if (since := self._pending_since(key, settings, now))}
        self.due_at = None
        if not pending or is_quiet(settings, now):
            return
        sure = [key for key in pending if self.open[key][0].sure_at <= now]
        times = [pending[key] for key in sure]
        due_at = min(max(times) + _GATHER_S, min(times) + _GATHER_AT_MOST_S) if sure else 0.0
        if not sure or now < due_at < now + 1:  # A time in the future must not hold an alert back.
            self.due_at = due_at or min(self.open[key][0].sure_at for key in pending)
            return
        batch: list[tuple[Alert, Sent]] = []
        labels = statuses.labels
        for key in sure:
            (reason, watcher), sent = self.open[key], self.sent_log.told[key]
            alert = Alert(reason, origin_of(watcher, labels), now, is_reminder=bool(sent.rung_at))
            batch.append((alert, sent))
            sent.rung_at, self.is_dirty = now, True
        in_thread("alerts", partial(self._send, batch, list(self.sent_log.servers), settings))

    def _pending_since(self, key: str, settings: Settings, now: float) -> float | None:
        reason, sent = self.open[key][0], self.sent_log.told[key]
        if reason.kind not in (*settings.alerts_kinds, "cache"):  # That has a setting of its own.
            return None
        if sent.rung_at:
            again_at = sent.rung_at + settings.alerts_remind_s
            return again_at - _GATHER_S if reason.kind in WAITS and sent.rung_at < again_at <= now else None
        is_stale = reason.kind in (*_ENDS, "cache") and now - reason.since > _STALE_S
        return None if is_stale or sent.is_seen else reason.since

    def _update_open(self, statuses: SessionStatuses, now: float) -> None:
        before, sent = self.open, self.sent_log.told
        self.open = {
            reason.key: (reason, status.watcher)
            for status in statuses.by_id.values()
            for reason in (status.reason, *status.warnings)
            if reason
        }
        for key, (reason, _) in self.open.items():
            if key not in before:
                entry = sent.setdefault(key, Sent(reason.kind, reason.since))
                entry.since, entry.closed_at, self.is_dirty = entry.closed_at or entry.since, 0.0, True
        for key in sent.keys() - self.open.keys():
            entry = sent[key]
            if not entry.closed_at:
                entry.closed_at, self.is_dirty = now, True
                if key in before and entry.kind in WAITS:
                    _record_wait(*before[key], entry.since, now)
            elif abs(now - entry.closed_at) > _KEPT_S.get(entry.kind, 2 * _STALE_S):
                del sent[key]
        for delivery in list(self._deliveries):
            if not any(alert.reason.key in self.open for alert in delivery.alerts):
                later = self._deliveries[self._deliveries.index(delivery) + 1 :]
                delivery.withdraw(is_latest=not any(each.is_on_the_bar for each in later))
                self._deliveries.remove(delivery)

    def _send(self, batch: list[tuple[Alert, Sent]], sockets: list[str], settings: Settings) -> None:
        servers, alerts = Servers([*sockets, *(alert.origin.socket for alert, _ in batch)]), list[Alert]()
        last_key_at = max((each.last_key_at for each in servers.overviews.values()), default=0)
        for alert, sent in batch:
            active_at = _watched_at(alert.origin, servers.overviews.get(alert.origin.socket))
            if alert.now - active_at < settings.alerts_away_s and active_at >= last_key_at - 1:
                sent.watched_at, self.is_dirty = 0.0 if alert.is_reminder else active_at, True
            else:
                alerts.append(alert.located(servers.overviews))
        if alerts:
            alerts.sort(key=lambda alert: (_urgency(alert.reason), alert.reason.since))
            delivery = Delivery(alerts, servers, settings)
            waits = (each for each in list(self._deliveries) if each.alerts[0].reason.kind in WAITS)
            gives_way = alerts[0].reason.kind not in WAITS and any(each.is_on_the_bar for each in waits)
            delivery.start(name for name in chosen(settings) if not (gives_way and name == "message"))
            self._deliveries.append(delivery)

    @property
    def depends_on_focus(self) -> bool:
        """Whether an open alert depends on which pane the user is looking at."""
        sent = (self.sent_log.told[key] for key in self.open)
        return any(each.watched_at or (each.kind in _ENDS and not each.is_seen) for each in sent)

    def note_focus(self, overviews: Mapping[str, Overview], settings: Settings, now: float) -> None:
        """A wait is sent once the user leaves its pane. An end counts as seen if they were there since."""
        for key, (reason, watcher) in self.open.items():
            sent, origin = self.sent_log.told[key], place_of(watcher)
            if sent.is_seen or not (overview := overviews.get(origin.socket)):
                continue
            watched_at = _watched_at(origin, overview)
            is_shown = any(origin.pane in viewer.panes for viewer in overview.viewers)
            has_moved_on = sent.watched_at and not is_shown and overview.last_key_at >= sent.watched_at
            if reason.kind not in WAITS and (watched_at > reason.since or has_moved_on):
                sent.watched_at, sent.is_seen, self.is_dirty = 0.0, True, True
            elif sent.watched_at and now - watched_at >= settings.alerts_away_s:
                sent.watched_at, sent.rung_at, self.is_dirty = 0.0, 0.0, True

    def note_jump(self) -> None:
        if (stamp := jump_stamp()) != self._jump_stamp:
            self._jump_stamp = stamp
            if (sent := self.sent_log.told.get(last_jump())) and sent.kind not in WAITS:
                sent.is_seen = self.is_dirty = True


def _urgency(reason: AlertReason) -> int:
    """A sort key: the most urgent is lowest, and all waits rank alike."""
    return 0 if reason.kind in WAITS else 1 + _AFTER_WAITS.index("asks" if reason.asks else reason.kind)


def _watched_at(origin: Origin, overview: Overview | None) -> float:
    """When a key was last pressed in a terminal that shows the session's pane; 0 if no terminal does."""
    viewer = overview and origin.spot_in(overview) and overview.watching(origin.pane)
    return viewer.active_at if viewer else 0.0


def _record_wait(reason: AlertReason, watcher: Watcher, since: float, now: float) -> None:
    answered_at = watcher.keeper.status_at if since < watcher.keeper.status_at < now else now
    if 0 < since < answered_at and not watcher.registered:
        waited = journal.Event(t=round(answered_at, 3), event=journal.WAITED, cause=reason.kind)
        waited.duration_ms = round((answered_at - since) * 1000)
        with suppress(OSError):
            journal.append(watcher.id, waited)
