"""Decides when a need rings: once, with those that came beside it, and never in the person's face."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from ..config.settings import Settings
from ..model.tracker import Tracker
from ..state import journal
from ..tmux.overview import Overview
from .alert import Alert, Origin, origin_of, place_of
from .channels import Delivery, chosen, is_quiet
from .memory import Memory, Told, jump_stamp, last_jump
from .needs import WAITS, Need
from .servers import Servers
from .situation import Situation
from .threads import in_thread

# A need waits so long for the hook that describes it and for others, and a crowd no longer than the second.
_GATHER_S, _GATHER_AT_MOST_S = 0.35, 0.6
_STALE_S = 60  # The end of a turn is no news after that.
_KEPT_S = {"limit": 8 * 86400, "context": 86400}
_AFTER_WAITS = ("error", "limit", "context", "finished")


class Ringer:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.is_dirty = memory, False
        self.open: dict[str, tuple[Need, Tracker]] = {}
        self.due_at: float | None = None
        self._version, self._jump_stamp = -1, jump_stamp()
        self._deliveries: list[Delivery] = []

    def round(self, situation: Situation, settings: Settings, now: float) -> None:
        if situation.version != self._version:
            self._version = situation.version
            self._take_stock(situation, now)
        pending = {key: since for key in self.open if (since := self._pending_since(key, settings, now))}
        self.due_at = None
        if not pending or is_quiet(settings, now):
            return
        sure = [key for key in pending if self.open[key][0].sure_at <= now]
        times = [pending[key] for key in sure]
        due_at = min(max(times) + _GATHER_S, min(times) + _GATHER_AT_MOST_S) if sure else 0.0
        if not sure or now < due_at < now + 1:  # A stamp from the future does not silence it.
            self.due_at = due_at or min(self.open[key][0].sure_at for key in pending)
            return
        batch: list[tuple[Alert, Told]] = []
        labels = situation.labels
        for key in sure:
            (need, tracker), told = self.open[key], self.memory.told[key]
            batch.append((Alert(need, origin_of(tracker, labels), now, is_reminder=bool(told.rung_at)), told))
            told.rung_at, self.is_dirty = now, True
        in_thread("alerts", partial(self._ring, batch, list(self.memory.servers), settings))

    def _pending_since(self, key: str, settings: Settings, now: float) -> float | None:
        need, told = self.open[key][0], self.memory.told[key]
        if need.kind not in settings.alerts_kinds:
            return None
        if told.rung_at:
            again_at = told.rung_at + settings.alerts_remind_s
            return again_at - _GATHER_S if need.kind in WAITS and told.rung_at < again_at <= now else None
        is_stale = need.kind in ("finished", "error") and now - need.since > _STALE_S
        return None if is_stale or told.is_seen else need.since

    def _take_stock(self, situation: Situation, now: float) -> None:
        before, told = self.open, self.memory.told
        self.open = {
            need.key: (need, status.tracker)
            for status in situation.statuses.values()
            for need in (status.need, *status.warnings)
            if need
        }
        for key, (need, _) in self.open.items():
            if key not in before:
                entry = told.setdefault(key, Told(need.kind, need.since))
                entry.since, entry.closed_at, self.is_dirty = entry.closed_at or entry.since, 0.0, True
        for key in told.keys() - self.open.keys():
            entry = told[key]
            if not entry.closed_at:
                entry.closed_at, self.is_dirty = now, True
                if key in before and entry.kind in WAITS:
                    _record_wait(*before[key], entry.since, now)
            elif abs(now - entry.closed_at) > _KEPT_S.get(entry.kind, 2 * _STALE_S):
                del told[key]
        for delivery in list(self._deliveries):
            if not any(alert.need.key in self.open for alert in delivery.alerts):
                delivery.take_back(
                    is_latest=not any(
                        each.is_on_the_bar
                        for each in self._deliveries[self._deliveries.index(delivery) + 1 :]
                    )
                )
                self._deliveries.remove(delivery)

    def _ring(self, batch: list[tuple[Alert, Told]], sockets: list[str], settings: Settings) -> None:
        servers, alerts = Servers([*sockets, *(alert.origin.socket for alert, _ in batch)]), list[Alert]()
        last_key_at = max((each.last_key_at for each in servers.overviews.values()), default=0)
        for alert, told in batch:
            overview = servers.overviews.get(alert.origin.socket)
            active_at = _watched_at(alert.origin, overview)
            if alert.now - active_at < settings.alerts_away_s and active_at >= last_key_at - 1:
                told.watched_at, self.is_dirty = 0.0 if alert.is_reminder else active_at, True
            else:
                spot, keys = alert.origin.spot_in(overview), overview.keys if overview else ""
                alerts.append(Alert(alert.need, alert.origin, alert.now, spot, keys, alert.is_reminder))
        if alerts:
            alerts.sort(key=lambda alert: (_urgency(alert.need), alert.need.since))
            delivery = Delivery(alerts, servers, settings)
            waits = (each for each in list(self._deliveries) if each.alerts[0].need.kind in WAITS)
            gives_way = alerts[0].need.kind not in WAITS and any(each.is_on_the_bar for each in waits)
            delivery.start(name for name in chosen(settings) if not (gives_way and name == "message"))
            self._deliveries.append(delivery)

    @property
    def awaits_a_look(self) -> bool:
        """Whether anything turns on what the person looks at."""
        entries = (self.memory.told[key] for key in self.open)
        return any(
            each.watched_at or (each.kind in ("finished", "error") and not each.is_seen) for each in entries
        )

    def note_looks(self, overviews: Mapping[str, Overview], settings: Settings, now: float) -> None:
        """A wait rings once the person has left its pane. An end is seen if they were there after it."""
        for key, (need, tracker) in self.open.items():
            told, origin = self.memory.told[key], place_of(tracker)
            if told.is_seen or not (overview := overviews.get(origin.socket)):
                continue
            watched_at = _watched_at(origin, overview)
            is_shown = any(origin.pane in viewer.panes for viewer in overview.viewers)
            has_moved_on = told.watched_at and not is_shown and overview.last_key_at >= told.watched_at
            if need.kind not in WAITS and (watched_at > need.since or has_moved_on):
                told.watched_at, told.is_seen, self.is_dirty = 0.0, True, True
            elif told.watched_at and now - watched_at >= settings.alerts_away_s:
                told.watched_at, told.rung_at, self.is_dirty = 0.0, 0.0, True

    def note_jump(self) -> None:
        if (stamp := jump_stamp()) != self._jump_stamp:
            self._jump_stamp = stamp
            if (told := self.memory.told.get(last_jump())) and told.kind not in WAITS:
                told.is_seen = self.is_dirty = True


def _urgency(need: Need) -> int:
    """The lowest comes first. All waits are alike."""
    return 0 if need.kind in WAITS else 1 + _AFTER_WAITS.index(need.kind)


def _watched_at(origin: Origin, overview: Overview | None) -> float:
    """The last key in a terminal that shows its pane; 0 if none does."""
    viewer = overview and origin.spot_in(overview) and overview.watching(origin.pane)
    return viewer.active_at if viewer else 0.0


def _record_wait(need: Need, tracker: Tracker, since: float, now: float) -> None:
    answered_at = tracker.slow.status_at if since < tracker.slow.status_at < now else now
    if 0 < since < answered_at and not tracker.registered:
        waited = journal.Event(t=round(answered_at, 3), event=journal.WAITED, cause=need.kind)
        waited.duration_ms = round((answered_at - since) * 1000)
        with suppress(OSError):
            journal.append(tracker.id, waited)
