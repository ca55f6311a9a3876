"""Every session at a glance: those that run, those that wait first, and those that a crash ended."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..alerts.alert import Alert, Origin, origin_of
from ..alerts.memory import Memory, memory_stamp, recall
from ..alerts.needs import Need, subject
from ..alerts.servers import Servers
from ..alerts.situation import Situation, Status
from ..config.reader import read_settings
from ..config.settings import Settings
from ..model.crashed import Crashed, Crashes
from ..model.notes import note_of, notes_dir
from ..model.recount_timer import RecountTimer
from ..model.resuming import resume_command
from ..model.today import Today
from ..model.tracker import Tracker
from ..state import files
from ..state.activity import running_agents
from ..state.codec import Json
from ..state.context import Context, context_of
from ..state.journal import Event
from ..state.limits import SPANS_S, Limit, limit_path
from ..state.slow import Slow
from ..text.clean import printable, summary
from ..text.folders import labels_of
from ..text.times import iso
from ..tmux.overview import Overview

_ORDER = ("waiting", "held", "error", "finished", "limited", "suspended", "working", "idle", "ended")
_SLOW_S = 5.0
_COUNTING_SHARE = 0.05


@dataclass(frozen=True)
class Action:
    text: str
    agent: str
    since: float


@dataclass
class Entry:
    key: str  # Its id, unless it is open in two terminals.
    origin: Origin
    state: str  # waiting, held, working, idle or ended
    since: float
    title: str  # What the client calls it.
    prompt: str = ""  # The person's last.
    need: Need | None = None
    is_seen: bool = False
    action: Action | None = None
    agents: int = 0
    context: Context | None = None
    cost_usd: float | None = None
    waited_s: float = 0.0
    remedy: str = ""  # The command that releases or resumes it.
    word: str = ""  # Its state, or `suspended` or `limited`.
    flags: Sequence[str] = ()
    resumes_at: float = 0.0
    is_forwarded: bool = False  # Its need is in its lead's dialog.

    @property
    def id(self) -> str:
        return self.origin.known.id

    @property
    def name(self) -> str:
        return self.origin.name or self.title

    @property
    def standing(self) -> str:
        """Its state, or the news of it that the person has not seen."""
        word = self.word or self.state
        return self.need.kind if word == "idle" and self.need and not self.is_seen else word


def open_call(tracker: Tracker, agents: list[str]) -> tuple[Event, float] | None:
    """Of those agents, of which "" is the conversation: the call that has run longest, and since when."""
    live, slow, doings = tracker.live, tracker.slow, tracker.doings
    is_alone = len(agents) < 2 and not any(agents)
    call = doings.action(agents, max(live.valid_from, slow.turn_over_at if is_alone else 0))
    if call is None or tracker.registered:
        return None
    request = doings.requests.get(call.agent_id)
    was_allowed = request and request.tool == call.tool and request.t > call.t - 1
    return call, max(call.t, slow.status_at) if was_allowed else call.t  # It began with the answer.


def _action(tracker: Tracker) -> Action | None:
    at_work = [*running_agents(tracker.live, tracker.slow), *([] if tracker.is_idle else [""])]
    if not (found := open_call(tracker, at_work)):
        return None
    call, since = found
    return Action(subject(tracker, call), summary(call.agent_type, 40) if call.agent_id else "", since)


class Board:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or read_settings()
        self.now, self.version = time.time(), 0
        self.entries: list[Entry] = []
        self.limits: dict[str, dict[str, Limit]] = {}  # By profile.
        self.overviews: Mapping[str, Overview] = {}
        self.today, self._memory = Today(), Memory()
        self.situation = Situation(False, recall().profiles)
        self._recounts, self._crashes = RecountTimer(self.today, _COUNTING_SHARE), Crashes()
        self._crashed: list[Crashed] = []
        self._live: dict[str, Entry] = {}
        self._origins: dict[Tracker, Origin] = {}
        self._labels: dict[str, str] = {}  # By project.
        self._stamps: object = None
        self._slow_at = self._counted_at = 0.0
        self._ended: set[str] = set()

    def refresh(self, now: float) -> bool:
        """Returns whether anything is new."""
        self.now, situation, before = now, self.situation, self.situation.version
        news = situation.refresh(now, self.settings)
        self._ended |= {tracker.id for tracker in news.ended}
        stamps = (files.stamp(notes_dir()), memory_stamp())
        if is_all := stamps != self._stamps:
            self._stamps, self._memory, self._origins = stamps, recall(), {}
        for tracker in news.reviewed:
            self._origins.pop(tracker, None)
        changed = {tracker.id for tracker in news.studied}
        self.today.refresh({*changed, *(tracker.id for tracker in news.ended)}, now)
        if self._counted_at and abs(now - self._counted_at) >= 1:  # Not before the first frame.
            self._counted_at, ended, self._ended = now, self._ended, set()
            is_all |= self._recounts.refresh(situation.fleet, ended, now)
        self._counted_at = self._counted_at or now
        is_other = self._live.keys() != situation.statuses.keys()
        if is_slow := is_all or is_other or abs(now - self._slow_at) >= _SLOW_S:
            self._slow_at = now
            self._look_around(now)
            everyone = (*situation.fleet.trackers.values(), *self._crashed)
            if (labels := labels_of(filter(None, (each.known.project for each in everyone)))) != self._labels:
                self._labels, self._origins, is_all = labels, {}, True
        if not (changed or is_slow or situation.version != before):
            return False
        self._assemble(situation.statuses.keys() if is_all or situation.version != before else changed)
        return True

    def recount(self) -> None:
        """Now, for a command that prints once."""
        from ..model.recount import recount

        fleet = self.situation.fleet
        recount(
            {name for name, each in fleet.trackers.items() if self.today.is_reported(each)}, fleet.profiles
        )
        self.today.load_accounts(self.now)
        self._assemble(fleet.trackers)

    def _look_around(self, now: float) -> None:
        fleet = self.situation.fleet
        self._crashed = self._crashes.find(
            [each.known for each in fleet.trackers.values()], fleet.profiles, now
        )
        reporting = {each.known.profile for each in fleet.trackers.values() if each.client.limits}
        self.limits = {
            profile: {name: limit for name in SPANS_S if (limit := Limit.load(limit_path(profile, name)))}
            for profile in sorted(reporting)
        }

    def _assemble(self, changed: Collection[str]) -> None:
        self._live = {
            name: (name not in changed and self._live.get(name)) or self._entry(status)
            for name, status in self.situation.statuses.items()
        }
        entries = [*self._live.values(), *map(self._ended_entry, self._crashed)]
        # Those that wait, the longest first. Those that work keep their places.
        self.entries = sorted(
            entries,
            key=lambda each: (
                _ORDER.index(each.standing),
                {"waiting": each.since, "working": each.origin.known.since}.get(each.state, -each.since),
                each.id,
            ),
        )
        self.version += 1

    def _entry(self, status: Status) -> Entry:
        tracker, need = status.tracker, status.need or status.forwarded
        if tracker not in self._origins:
            self._origins[tracker] = origin_of(tracker, self._labels)
        told, prompt = need and self._memory.told.get(need.key), tracker.doings.prompt
        context = status.context
        if context is None and tracker.tail.tokens:
            context = Context()
            context.tokens = tracker.tail.tokens
        return Entry(
            tracker.id,
            self._origins[tracker],
            status.state,
            status.since,
            tracker.client.name or tracker.entry.name,
            summary(prompt.text) if prompt else "",
            need,
            bool((told and (told.is_seen or told.watched_at)) or (need and need.sure_at > self.now + 1)),
            _action(tracker) if status.state == "working" else None,
            status.activity.agents + status.teammates,
            context,
            self.today.session_usd(tracker.id, tracker.live.cost_usd),
            self.today.waited_s(tracker.id),
            tracker.slow.budget.release if tracker.slow.budget and status.state == "held" else "",
            status.word,
            status.flags,
            status.activity.resumes_at,
            bool(status.forwarded),
        )

    def _ended_entry(self, crashed: Crashed) -> Entry:
        known = crashed.known
        return Entry(
            known.id,
            Origin(
                known,
                name=note_of(known.id).nickname,
                branch=crashed.branch,
                label=self._labels.get(known.project, ""),
            ),
            "ended",
            known.heard_at,
            crashed.client.name,
            context=context_of(
                crashed.client, crashed.live, Slow(), lambda name: (crashed.live.env or {}).get(name, "")
            ),
            cost_usd=self.today.session_usd(known.id, crashed.live.cost_usd),
            remedy=resume_command(known.id, known.profile, known.project),
        )

    def entry(self, key: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == key), None)

    def locate(self) -> Mapping[str, Overview]:
        """Asks tmux where the panes are."""
        self.overviews = Servers((entry.origin.socket for entry in self.entries), patience_s=1).overviews
        return self.overviews

    def alert_of(self, entry: Entry, need: Need | None = None) -> Alert:
        """Also for one that needs nothing: where it is."""
        overview = self.overviews.get(entry.origin.socket)
        need = need or entry.need or Need("", "", entry.since, "")
        return Alert(
            need, entry.origin, self.now, entry.origin.spot_in(overview), overview.keys if overview else ""
        )

    def limits_data(self) -> list[Json]:
        return [
            {
                "profile": summary(profile, 1000),
                "window": name,
                "percent": limit.percent,
                "resets_at": iso(limit.resets_at),
            }
            for profile, each in self.limits.items()
            for name, limit in each.items()
            if not limit.has_reset(self.now)
        ]

    def data(self) -> Json:
        return {
            "today_usd": self.today.cost_usd,
            "waited_today_s": self.today.all_waited_s,
            "limits": self.limits_data(),
            "sessions": list(map(self._data_of, self.entries)),
        }

    def _data_of(self, entry: Entry) -> Json:
        origin = entry.origin
        action = entry.action
        context = entry.context
        alert = self.alert_of(entry)
        told = alert.data()
        return {
            "id": printable(entry.id),
            "status": entry.state,
            "flags": list(entry.flags),
            "resumes_at": iso(entry.resumes_at),
            "since": iso(entry.since),
            "cwd": told["project"],
            "branch": told["branch"],
            "name": entry.name or None,
            "profile": summary(origin.known.profile, 1000),
            "pane": told["pane"],
            "tmux_socket": told["tmux_socket"],
            "waiting_for": entry.need.what if entry.need and entry.state == "waiting" else None,
            "alert": entry.need and {key: told[key] for key in ("kind", "what", "where", "how", "agent")},
            "action": action
            and {"text": action.text, "agent": action.agent or None, "since": iso(action.since)},
            "agents": entry.agents,
            "context_tokens": context and context.tokens,
            "context_percent": context and context.percent,
            "cost_usd": entry.cost_usd,
            "waited_s": entry.waited_s,
            "command": summary(entry.remedy, 2000) or None,
        }
