"""How every live session stands, and what it needs. Alerts, the tab, the segment and `jump` all ask here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..config.settings import Settings
from ..model.fleet import Fleet, News
from ..model.tracker import Tracker
from ..sources.team_files import TeamFiles, usual_name
from ..state.activity import Activity, activity
from ..state.context import Context, context_of
from ..state.log import log
from ..state.slow import Gauge
from ..text.folders import labels_of
from . import needs
from .deciders import Deciders
from .dialogs import Dialogs
from .needs import Need


@dataclass
class Status:
    tracker: Tracker
    state: str  # waiting, held, working or idle
    since: float
    activity: Activity
    context: Context | None
    need: Need | None  # What it waits for, or how its turn ended.
    warnings: list[Need]
    teammates: int  # In panes, and at work.
    forwarded: Need | None = None  # What a teammate waits for in its lead's dialog. The lead's need rings.

    @property
    def flags(self) -> list[str]:
        """What `state` alone does not say."""
        flags = [self.activity.state] if self.activity.state in ("suspended", "limited") else []
        return flags + ["background"] * bool(self.tracker.entry.job_id)

    @property
    def word(self) -> str:
        """What every view calls it."""
        state = self.activity.state
        return state if state == "suspended" or (state == "limited" and self.state == "idle") else self.state


class Situation:
    def __init__(self, keeps: bool, profiles: Iterable[str] = ()) -> None:
        self.fleet = Fleet(keeps, profiles)
        self.statuses: dict[str, Status] = {}
        self.version = 0  # Rises when a state or a need is another.
        self._dialogs, self._team_files = Dialogs(0.05 if keeps else 1.0), TeamFiles()
        self._deciders = Deciders()
        self._leads: dict[str, int] = {}  # By teammate: its lead's process, which outlasts a `/clear`.

    @property
    def counts(self) -> Counter[str]:
        return Counter(status.word for status in self.statuses.values())

    @property
    def labels(self) -> dict[str, str]:
        """By project."""
        return labels_of(filter(None, (each.known.project for each in self.fleet.trackers.values())))

    def refresh(self, now: float, settings: Settings) -> News:
        news = self.fleet.refresh(now)
        moved = {self._leads.get(tracker.id) for tracker in news.ended}
        for tracker in news.ended:
            self.statuses.pop(tracker.id, None)
            self._leads.pop(tracker.id, None)
            self._dialogs.forget(tracker.id)
            self._deciders.forget(tracker.id)
            self.version += 1
        self._leads |= {
            tracker.id: self._lead_of(tracker)
            for tracker in news.reviewed
            if tracker.teammate and tracker.id in self.fleet.trackers
        }
        watched = (*self._dialogs.watched, *self._deciders.watched)
        due = {*news.studied, *(self.fleet.trackers[name] for name in watched)}
        if moved := (moved | {self._leads.get(tracker.id) for tracker in due}) - {None, 0}:
            due |= {tracker for tracker in self.fleet.trackers.values() if tracker.pid in moved}
        pids = {tracker.pid for tracker in due if tracker.doings.forwarded}
        due |= {self.fleet.trackers[name] for name, pid in self._leads.items() if pid in pids}
        for tracker in sorted(due, key=lambda tracker: not tracker.teammate):
            before = (tracker.slow.asked_at, tracker.slow.is_deciding)
            self.judge(tracker, now, settings)
            if before != (tracker.slow.asked_at, tracker.slow.is_deciding) and tracker not in news.studied:
                news.studied.append(tracker)
        return news

    def _lead_of(self, mate: Tracker) -> int:
        configs = self._team_files.configs(mate.known.profile)
        named = (config.lead_pid for config in configs if config.name == mate.team)
        usual = (each.pid for each in self.fleet.trackers.values() if usual_name(each.id) == mate.team)
        return next(named, 0) or next(usual, 0)

    def _forwarded_wait(self, mate: Tracker) -> Need | None:
        pid = self._leads.get(mate.id)
        lead = next((each for each in self.fleet.trackers.values() if each.pid == pid), None) if pid else None
        return lead and needs.forwarded_wait(mate, lead)

    def _awaits_teammate(self, lead: Tracker, mates: list[tuple[Tracker, Activity]]) -> bool:
        """One in a pane takes seconds to start."""
        if "teammate" not in lead.live.agents.listed.values():
            return False
        configs = (each for each in self._team_files.configs(lead.known.profile) if each.lead_pid == lead.pid)
        named = {
            member.name for config in configs for member in config.members if member.pane != "in-process"
        }
        return bool(named - {mate.teammate for mate, _ in mates if mate.live.turns()})

    def judge(self, tracker: Tracker, now: float, settings: Settings) -> None:
        try:
            status, before = self._status(tracker, now, settings), self.statuses.get(tracker.id)
        except Exception as error:  # One session's trouble is not the others'.
            log("alerts", error)
            return
        self.statuses[tracker.id] = status
        if not before or _essence(before) != _essence(status):
            self.version += 1

    def take_gauge(
        self, tracker: Tracker, gauge: Gauge | None, thorough: bool, now: float, settings: Settings
    ) -> bool:
        """Returns whether its budget pill has changed. A mere figure waits for a `thorough` round."""
        before = tracker.slow.budget
        if before and gauge:
            is_news = (before.release, before.passes) != (gauge.release, gauge.passes)
            has_changed = is_news or (thorough and vars(before) != vars(gauge))
        else:
            is_news = has_changed = before is not gauge
        if has_changed:
            tracker.slow.budget = gauge
        if is_news:
            self.judge(tracker, now, settings)
        return has_changed

    def _status(self, tracker: Tracker, now: float, settings: Settings) -> Status:
        slow, requests = tracker.slow, needs.open_requests(tracker)
        slow.is_deciding = self._deciders.is_deciding(tracker, requests[-1].tool if requests else "", now)
        names = (name for name, pid in self._leads.items() if pid and pid == tracker.pid)
        mates = [(each.tracker, each.activity) for name in names if (each := self.statuses.get(name))]
        need = needs.wait_of(tracker, [mate for mate, _ in mates], self._dialogs.look(tracker, requests, now))
        forwarded = None if need else self._forwarded_wait(tracker)
        wait = need or forwarded
        slow.asked_at = wait.since if wait and tracker.teammate else 0.0
        found = activity(tracker.live, tracker.client, slow, True, now)
        working = sum(each.state in ("working", "waiting") for _, each in mates)
        if found.state == "suspended":
            state, since, need, forwarded = "held" if slow.is_held else "idle", found.since, None, None
        elif wait:
            state, since = "waiting", wait.since
        elif slow.budget and slow.is_held:
            state, since = "held", slow.budget.held_at
        elif found.state in ("working", "waiting") or found.agents or working:
            turn = tracker.live.last_turn()
            state, since = "working", found.since if found.state == "working" or not turn else turn.first_at
        else:
            need = needs.end_of(tracker, found, mates, self._awaits_teammate(tracker, mates))
            state = "idle"
            since = need.since if need else found.since or slow.status_at or tracker.known.since
        context = context_of(tracker.client, tracker.live, slow, tracker.variable)
        warnings = list(needs.warnings_of(tracker, context, settings, now))
        return Status(tracker, state, since, found, context, need, warnings, working, forwarded)


def _essence(status: Status) -> object:
    return (
        status.word,
        status.flags,
        status.need,
        status.forwarded,
        [need.key for need in status.warnings],
        status.tracker,
    )
