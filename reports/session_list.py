"""The list of all sessions: the live sessions, with the waiting first, and then the crashed sessions."""

import time
from collections.abc import Collection, Mapping

from ..alerts.alert import Alert
from ..alerts.channels.tmux import Servers
from ..alerts.names import project_labels, worktree_of
from ..alerts.origin import Origin, origin_of
from ..alerts.reasons import AlertReason
from ..alerts.sent_log import SentLog, load_sent_log, sent_log_stamp
from ..alerts.session_status import SessionStatuses, Status
from ..config.reader import fresh_settings
from ..sessions.backfill_timer import BackfillTimer
from ..sessions.crashed import Crashed, Crashes
from ..sessions.live.watcher import Watcher
from ..sessions.notes import note_of, notes_dir
from ..sessions.spend.today import Today
from ..state import files
from ..state.codec import Json
from ..state.context import Context, context_of
from ..state.keeper_state import KeeperState
from ..state.limits import SPANS_S, Limit, limit_path
from ..text.clean import printable, summary
from ..text.times import iso
from ..tmux.overview import Overview
from .limit_shares import LimitShares
from .session_entry import Entry, action_of, rank

_SLOW_S = 5.0
_COUNTING_SHARE = 0.05


class SessionList:
    def __init__(self, follows_shares: bool = False) -> None:
        self.settings, self._shares, self._follows_shares = fresh_settings(), LimitShares(), follows_shares
        self.now, self.version = time.time(), 0
        self.entries: list[Entry] = []
        self.has_several_clients = False
        self.limits: dict[str, dict[str, Limit]] = {}  # By profile.
        self.overviews: Mapping[str, Overview] = {}
        self.today, self._sent_log = Today(), SentLog()
        self.statuses = SessionStatuses(False, load_sent_log().profiles)
        self._backfill, self._crashes = BackfillTimer(self.today, _COUNTING_SHARE), Crashes()
        self._crashed: list[Crashed] = []
        self._live: dict[str, Entry] = {}
        self._origins: dict[Watcher, Origin] = {}
        self._labels: dict[str, str] = {}  # By project.
        self._stamps: object = None
        self._slow_at = self._counted_at = 0.0
        self._ended: set[str] = set()

    def refresh(self, now: float) -> bool:
        """Returns whether anything is new."""
        self.now, statuses, before = now, self.statuses, self.statuses.version
        news = statuses.refresh(now, self.settings)
        self._ended |= {watcher.id for watcher in news.ended}
        stamps = (files.stamp(notes_dir()), sent_log_stamp())
        if is_all := stamps != self._stamps:
            self._stamps, self._sent_log, self._origins = stamps, load_sent_log(), {}
        for watcher in news.reviewed:
            self._origins.pop(watcher, None)
        changed = {watcher.id for watcher in news.studied}
        self.today.refresh({*changed, *(watcher.id for watcher in news.ended)}, now)
        # Backfilling must not delay the first frame.
        if self._counted_at and abs(now - self._counted_at) >= 1:
            self._counted_at, ended, self._ended = now, self._ended, set()
            is_all |= self._backfill.refresh(statuses.watchers, ended, now)
            is_all |= self._follows_shares and self._shares.refresh(self.limits, now)
        self._counted_at = self._counted_at or now
        is_other = self._live.keys() != statuses.by_id.keys()
        if is_slow := is_all or is_other or abs(now - self._slow_at) >= _SLOW_S:
            self._slow_at = now
            self._read_crashes_and_limits(now)
            everyone = (*statuses.watchers.by_id.values(), *self._crashed)
            if (labels := project_labels(each.ref.project for each in everyone)) != self._labels:
                self._labels, self._origins, is_all = labels, {}, True
        if not (changed or is_slow or statuses.version != before):
            return False
        self._assemble(statuses.by_id.keys() if is_all or statuses.version != before else changed)
        return True

    def count_today(self) -> "SessionList":
        """Counts today's cost at once, for a command that prints a single time."""
        from ..sessions.backfill import backfill

        watchers = self.statuses.watchers
        reported = {name for name, each in watchers.by_id.items() if self.today.is_reported(each)}
        backfill(reported, watchers.profiles)
        self.today.load_accounts(self.now)
        self._assemble(watchers.by_id)
        return self

    def count_shares(self) -> "SessionList":
        """The same for each session's share of the limit."""
        if any(self.limits.values()):
            from ..history.present_shares import present_shares

            self._shares.points = present_shares()
            self._assemble(self.statuses.by_id)
        return self

    def _read_crashes_and_limits(self, now: float) -> None:
        watchers = self.statuses.watchers
        refs = [each.ref for each in watchers.by_id.values()]
        self._crashed = self._crashes.find(refs, watchers.profiles, now)
        reporting = {each.ref.profile for each in watchers.by_id.values() if each.statusline.limits}
        self.limits = {
            profile: {name: limit for name in SPANS_S if (limit := Limit.load(limit_path(profile, name)))}
            for profile in sorted(reporting)
        }

    def _assemble(self, changed: Collection[str]) -> None:
        self._live = {
            name: (name not in changed and self._live.get(name)) or self._entry(status)
            for name, status in self.statuses.by_id.items()
        }
        entries = [*self._live.values(), *map(self._ended_entry, self._crashed)]
        self.entries = sorted(entries, key=rank)
        self.has_several_clients = len({each.origin.ref.client.name for each in entries}) > 1
        self.version += 1

    def _origin(self, watcher: Watcher) -> Origin:
        if watcher not in self._origins:
            self._origins[watcher] = origin_of(watcher, self._labels)
        return self._origins[watcher]

    def _entry(self, status: Status) -> Entry:
        watcher, reason = status.watcher, status.reason or status.forwarded
        lead = self.statuses.lead_of(watcher)
        sent, prompt = reason and self._sent_log.told.get(reason.key), watcher.open_calls.prompt
        context = status.context
        if context is None and watcher.tail.tokens:
            context = Context()
            context.tokens = watcher.tail.tokens
        hold = watcher.keeper.budget if status.state == "held" else None
        return Entry(
            watcher.id,
            self._origin(watcher),
            status.state,
            status.since,
            watcher.statusline.name or watcher.entry.name,
            summary(prompt.text) if prompt else "",
            reason,
            bool((sent and (sent.is_seen or sent.watched_at)) or (reason and reason.sure_at > self.now + 1)),
            action_of(watcher) if status.state == "working" else None,
            status.activity.agents + status.teammates,
            context,
            self.today.session_usd(watcher.id, watcher.hooks.cost_usd),
            self.today.waited_s(watcher.id),
            hold.release if hold else "",
            status.word,
            status.flags,
            status.activity.resumes_at,
            bool(status.forwarded),
            status.loops,
            hold.reason if hold else "",
            collisions=watcher.keeper.collisions,
            conflicts=watcher.keeper.conflicts,
            said=status.said.text if status.said else "",
            request_id=status.request_id,
            teammates=tuple(each.watcher.ref for each in self.statuses.teammates_of(lead or watcher)),
            lead=lead and self._origin(lead),
            cooling=status.cooling,
            limit_points=self._shares.points.get(watcher.id),
        )

    def _ended_entry(self, crashed: Crashed) -> Entry:
        ref, env = crashed.ref, crashed.hooks.env or {}
        name, label = note_of(ref.id).nickname, self._labels.get(ref.project, "")
        return Entry(
            ref.id,
            Origin(ref, name=name, branch=crashed.branch, label=label, worktree=worktree_of(ref.project)),
            "ended",
            ref.seen_at,
            crashed.statusline.name,
            context=context_of(
                crashed.statusline, crashed.hooks, KeeperState(), lambda key: env.get(key, "")
            ),
            cost_usd=self.today.session_usd(ref.id, crashed.hooks.cost_usd),
            remedy=ref.client.resume_command(ref.id, ref.project),
            flags=["cut_off"] * crashed.was_cut_off,
        )

    def entry(self, key: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == key), None)

    def locate(self) -> Mapping[str, Overview]:
        """Asks tmux where the panes are."""
        self.overviews = Servers((entry.origin.socket for entry in self.entries), patience_s=1).overviews
        return self.overviews

    def alert_of(self, entry: Entry, reason: AlertReason | None = None) -> Alert:
        """The entry as an alert. For a session with no reason, the alert still says where the session is."""
        reason = reason or entry.reason or AlertReason("", "", entry.since, "")
        return Alert(reason, entry.origin, self.now).located(self.overviews)

    def totals(self) -> Json:
        limits = [
            {
                "profile": summary(profile, 1000),
                "window": name,
                "percent": limit.percent,
                "resets_at": iso(limit.resets_at),
                "tone": limit.tone(SPANS_S[name], self.settings, self.now),
            }
            for profile, each in self.limits.items()
            for name, limit in each.items()
            if not limit.has_reset(self.now)
        ]

        today = self.today
        return {"today_usd": today.cost_usd, "waited_today_s": today.all_waited_s, "limits": limits}

    def data(self) -> Json:
        return self.totals() | {"sessions": list(map(self._data_of, self.entries))}

    def _data_of(self, entry: Entry) -> Json:
        action, alert = entry.action, self.alert_of(entry).data()
        cooling = entry.cooling if entry.cooling and entry.cooling.at > self.now else None
        return {
            "id": printable(entry.id),
            **entry.data(),
            "request_id": entry.request_id or None,
            "cwd": alert["project"],
            "name": entry.name or None,
            "profile": summary(entry.origin.ref.profile, 1000),
            "tmux_socket": alert["tmux_socket"],
            "waiting_for": entry.reason.what if entry.reason and entry.state == "waiting" else None,
            "alert": entry.reason and {key: alert[key] for key in ("kind", "what", "where", "how", "agent")},
            "action": action
            and {"text": action.text, "agent": action.agent or None, "since": iso(action.since)},
            "conflicts": [each.data() for each in entry.conflicts],
            "agents": entry.agents,
            "waited_s": entry.waited_s,
            "cache_cold_at": cooling and iso(cooling.at),
            "cache_cold_usd": cooling and cooling.usd,
            "five_hour_percent": entry.limit_points,
        }


def read_session_list() -> SessionList:
    session_list = SessionList()
    session_list.refresh(time.time())
    return session_list
