"""Every live session's status: the one source for alerts, the Sessions tab, the segment and `jump`."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from ..clients.facts import usual_team
from ..config.settings import Settings
from ..sessions.live.watcher import Watcher
from ..sessions.live.watchers import News, Watchers
from ..sessions.notes import note_of
from ..state.activity import Activity, activity
from ..state.context import Context, context_of
from ..state.gauge import Gauge
from ..state.log import log
from ..text.replies import Said
from . import reasons
from .cooling import Cooling, cooling_of
from .deciders import Deciders
from .dialogs import Dialogs
from .looping import Looping, PricedLoop
from .names import project_labels
from .reasons import AlertReason
from .turn_end import end_of

_asking = attrgetter("asked_at", "is_deciding")


class Status(NamedTuple):
    watcher: Watcher
    state: str  # waiting, held, working or idle
    since: float
    activity: Activity
    context: Context | None
    reason: AlertReason | None  # What the session waits for, or how its turn ended.
    warnings: list[AlertReason]
    teammates: int  # How many teammates are working in panes of their own.
    # What a teammate waits for in its lead's dialog. The alert is sent for the lead.
    forwarded: AlertReason | None = None
    loops: tuple[PricedLoop, ...] = ()  # The oldest first.
    said: Said | None = None  # The end of the reply with which the conversation's latest turn ended.
    cooling: Cooling | None = None

    @property
    def asks(self) -> bool:
        """Whether nothing runs, and the last reply has asked the user a question."""
        is_at_rest = self.state == self.activity.state == "idle"
        return bool(self.said and self.said.asks) and is_at_rest and self.watcher.is_users

    @property
    def is_cut_off(self) -> bool:
        """Whether it was reopened after a crash in a turn, and has had no prompt since."""
        hooks = self.watcher.hooks
        if self.state != "idle" or hooks.started_by != "resume":
            return False
        note, turn = note_of(self.watcher.id), hooks.last_turn()
        return note.was_cut_off and not (turn and turn.first_at > note.reopened_at)

    @property
    def request_id(self) -> str:
        wait = self.reason or self.forwarded
        return wait.request_id if wait else ""

    @property
    def flags(self) -> list[str]:
        """Conditions that `state` does not cover."""
        flags = [self.activity.state] if self.activity.state in ("suspended", "limited") else []
        flags += ["asks"] * self.asks + ["cut_off"] * self.is_cut_off
        flags += ["collision"] * bool(self.watcher.keeper.collisions)
        return flags + ["looping"] * bool(self.loops) + ["background"] * bool(self.watcher.entry.job_id)

    @property
    def word(self) -> str:
        """The status as every view shows it."""
        if self.loops and self.state == "working":
            return "looping"
        if self.asks:
            return "asks"
        state = self.activity.state
        return state if state == "suspended" or (state == "limited" and self.state == "idle") else self.state


def counted_as(word: str) -> str:
    return "waiting" if word == "asks" else word


class SessionStatuses:
    def __init__(self, keeps: bool, profiles: Iterable[str] = ()) -> None:
        self.watchers = Watchers(keeps, profiles)
        self.by_id: dict[str, Status] = {}
        self.version = 0  # Rises when a state or an alert's reason changes.
        self._dialogs = Dialogs(0.05 if keeps else 1.0)
        self._deciders = Deciders()
        self._looping = Looping()
        self._leads: dict[str, int] = {}  # By teammate: its lead's pid, which outlasts a `/clear`.

    @property
    def counts(self) -> Counter[str]:
        return Counter(counted_as(status.word) for status in self.by_id.values())

    @property
    def labels(self) -> dict[str, str]:
        """Each project's label."""
        return project_labels(each.ref.project for each in self.watchers.by_id.values())

    def refresh(self, now: float, settings: Settings) -> News:
        news = self.watchers.refresh(now)
        moved = {self._leads.get(watcher.id) for watcher in news.ended}
        for watcher in news.ended:
            self.by_id.pop(watcher.id, None)
            self._leads.pop(watcher.id, None)
            self._dialogs.forget(watcher.id)
            self._deciders.forget(watcher.id)
            self._looping.forget(watcher.id)
            self.version += 1
        for watcher in news.reviewed:
            if watcher.teammate and watcher.id in self.watchers.by_id:
                pid = self._lead_pid(watcher)
                self.version += pid != self._leads.get(watcher.id)
                self._leads[watcher.id] = pid
        watched = (*self._dialogs.watched, *self._deciders.watched)
        due = {*news.studied, *(self.watchers.by_id[name] for name in watched)}
        if moved := (moved | {self._leads.get(watcher.id) for watcher in due}) - {None, 0}:
            due |= {watcher for watcher in self.watchers.by_id.values() if watcher.pid in moved}
        pids = {watcher.pid for watcher in due if watcher.open_calls.forwarded}
        due |= {self.watchers.by_id[name] for name, pid in self._leads.items() if pid in pids}
        for watcher in sorted(due, key=lambda watcher: not watcher.teammate):
            before = _asking(watcher.keeper)
            self.update(watcher, now, settings)
            if _asking(watcher.keeper) != before and watcher not in news.studied:
                news.studied.append(watcher)
        return news

    def _lead_pid(self, teammate: Watcher) -> int:
        configs = teammate.ref.client.teams()
        named = (config.lead_pid for config in configs if config.name == teammate.team)
        usual = (each.pid for each in self.watchers.by_id.values() if usual_team(each.id) == teammate.team)
        return next(named, 0) or next(usual, 0)

    def lead_of(self, teammate: Watcher) -> Watcher | None:
        pid = self._leads.get(teammate.id)
        return next((each for each in self.watchers.by_id.values() if each.pid == pid), None) if pid else None

    def teammates_of(self, lead: Watcher) -> list[Status]:
        """Those that have panes of their own."""
        names = (name for name, pid in self._leads.items() if pid and pid == lead.pid)
        return [each for name in names if (each := self.by_id.get(name))]

    def _forwarded_wait(self, teammate: Watcher) -> AlertReason | None:
        lead = self.lead_of(teammate)
        return lead and reasons.forwarded_wait(teammate, lead)

    def _awaits_teammate(self, lead: Watcher, teammates: list[tuple[Watcher, Activity]]) -> bool:
        """Whether a teammate has yet to begin. Starting in a pane takes seconds."""
        if "teammate" not in lead.hooks.agents.listed.values():
            return False
        configs = (each for each in lead.ref.client.teams() if each.lead_pid == lead.pid)
        named = {each.name for config in configs for each in config.members if each.pane != "in-process"}
        return bool(named - {teammate.teammate for teammate, _ in teammates if teammate.hooks.turns()})

    def update(self, watcher: Watcher, now: float, settings: Settings) -> None:
        try:
            status, before = self._status(watcher, now, settings), self.by_id.get(watcher.id)
        except Exception as error:  # An error in one session must not affect the others.
            log("alerts", error)
            return
        self.by_id[watcher.id] = status
        if not before or _signature(before) != _signature(status):
            self.version += 1

    def take_gauge(
        self, watcher: Watcher, gauge: Gauge | None, thorough: bool, now: float, settings: Settings
    ) -> bool:
        """Returns whether the budget pill changed. A change in its figures alone waits for `thorough`."""
        before = watcher.keeper.budget
        if before and gauge:
            is_news = (before.release, before.passes) != (gauge.release, gauge.passes)
            has_changed = is_news or (thorough and vars(before) != vars(gauge))
        else:
            is_news = has_changed = before is not gauge
        if has_changed:
            watcher.keeper.budget = gauge
        if is_news:
            self.update(watcher, now, settings)
        return has_changed

    def _status(self, watcher: Watcher, now: float, settings: Settings) -> Status:
        keeper, requests = watcher.keeper, reasons.open_requests(watcher)
        keeper.is_deciding = self._deciders.is_deciding(watcher, requests[-1].tool if requests else "", now)
        teammates = [(each.watcher, each.activity) for each in self.teammates_of(watcher)]
        dialog = self._dialogs.read(watcher, requests, now)
        reason = reasons.wait_of(watcher, [teammate for teammate, _ in teammates], dialog)
        forwarded = None if reason else self._forwarded_wait(watcher)
        wait = reason or forwarded
        keeper.asked_at = wait.since if wait and watcher.teammate else 0.0
        found = activity(watcher.hooks, watcher.statusline, keeper, True, now)
        working = sum(each.state in ("working", "waiting") for _, each in teammates)
        if found.state == "suspended":
            state, since, reason, forwarded = ("held" if keeper.is_held else "idle", found.since, None, None)
        elif wait:
            state, since = "waiting", wait.since
        elif keeper.budget and keeper.is_held:
            state, since = "held", keeper.budget.held_at
        elif found.state in ("working", "waiting") or found.agents or working:
            turn = watcher.hooks.last_turn()
            state, since = "working", found.since if found.state == "working" or not turn else turn.first_at
        else:
            reason = end_of(watcher, found, teammates, self._awaits_teammate(watcher, teammates))
            state = "idle"
            since = reason.since if reason else found.since or keeper.status_at or watcher.ref.since
        context = context_of(watcher.statusline, watcher.hooks, keeper, watcher.variable)
        loops = self._looping.of(watcher, settings)
        keeper.loop = loops[0].shown if loops else None
        warnings = [*reasons.warnings_of(watcher, context, settings, now), *(each.reason for each in loops)]
        said = None if found.state == "working" else watcher.said
        cooling = None if state == "working" else cooling_of(watcher, settings, now)
        keeper.cold_usd = cooling and round(cooling.usd, 2)
        if cooling and settings.alerts_cache_s:
            warnings.append(cooling.reason(watcher.id, settings.alerts_cache_s))
        return Status(
            watcher, state, since, found, context, reason, warnings, working, forwarded, loops, said, cooling
        )


def _signature(status: Status) -> object:
    warnings = [reason.key for reason in status.warnings]
    shown = (status.word, status.flags, status.said, status.loops, status.cooling)
    return shown, status.reason, status.forwarded, warnings, status.watcher
