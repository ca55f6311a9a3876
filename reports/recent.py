"""The sessions and teams that are running, that ran recently, or that have a snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..alerts import sent_log
from ..alerts.session_status import SessionStatuses, Status
from ..clients.catalog import own_profiles
from ..config import paths
from ..config.prices import Prices
from ..config.settings import Settings
from ..guard.saved_state import held_clients
from ..sessions.groups.links import locate
from ..sessions.groups.tracker import GroupTracker
from ..sessions.notes import note_of
from ..sessions.ref import live_sessions
from ..sessions.spend.counter import SpendCounter
from ..sessions.spend.store import larger_usd
from ..state import files
from ..state.codec import Json
from ..state.keeper_state import Overlap
from ..text.clean import printable, summary
from ..text.times import iso
from .report import Report
from .snapshots import snapshots

RECENT_S = 86400


@dataclass
class SessionLine:
    id: str
    status: str  # working, waiting, idle, held or ended
    cwd: str
    cost_usd: float | None
    last_at: float
    title: str = ""
    pane: str = ""
    waiting_for: str = ""
    name: str = ""  # Set for a teammate.
    word: str = ""  # `asks`, `suspended`, `limited` or `looping`, shown in place of the status.
    loop: str = ""
    collisions: Sequence[Overlap] = ()
    flags: Sequence[str] = ()
    resumes_at: float = 0.0
    client: str = ""
    said: str = ""
    request_id: str = ""


@dataclass
class Group:
    """A session group, as `cockpit ls` lists it."""

    team: str  # Empty if the group is not a team.
    cost_usd: float | None
    sessions: list[SessionLine]  # The lead's session first.
    is_saved: bool = False

    @property
    def is_live(self) -> bool:
        return any(session.status != "ended" for session in self.sessions)

    @property
    def rank(self) -> int:
        """Lowest for a group in which a dialog is open, and next for one in which a reply asks."""
        words = {session.word or session.status for session in self.sessions}
        return 0 if "waiting" in words else 1 if "asks" in words else 2 if self.is_live else 3

    @property
    def last_at(self) -> float:
        return max(session.last_at for session in self.sessions)


def _line(counter: SpendCounter, is_held: bool, status: Status | None) -> SessionLine:
    account, session = counter.account, counter.session
    cost_usd = larger_usd([account.total])
    line = SessionLine(
        printable(counter.id),
        "ended",
        summary(account.project, 1000),
        cost_usd if cost_usd or (session and session.cost.cost_usd is not None) else None,
        max(map(files.modified_at, (account.transcript, paths.journal(counter.id)))) or counter.ref.seen_at,
        name=summary(account.name, 60),
        client=counter.ref.client.name,
    )
    if session and session.alive:
        line.title = note_of(counter.id).nickname or summary(session.title)
        line.pane = summary(session.place()[1] or counter.ref.pane)
        line.cwd = summary(session.cwd, 1000)
        if status and status.state == "waiting" and (reason := status.reason or status.forwarded):
            line.status, line.waiting_for = "waiting", reason.what
        elif is_held:
            line.status = "held"
        elif status:
            line.status = status.state
        else:
            is_busy = session.activity.state in ("working", "waiting") or session.activity.agents
            line.status = "working" if is_busy else "idle"
        if status:
            line.flags, line.resumes_at = status.flags, status.activity.resumes_at
            line.loop = status.loops[0].loop.words() if status.loops else ""
            line.collisions = status.watcher.keeper.collisions
            line.word = status.word if status.word != status.state else ""
            line.said, line.request_id = status.said.text if status.said else "", status.request_id
    return line


def _saved(report: Report) -> Group:
    lead = SessionLine(report.session_id, "ended", report.project, report.cost_usd, report.last_at)
    lead.title, lead.client = report.title, locate(report.session_id, paths.profile()).client.name
    return Group(report.team if report.is_team else "", report.cost_usd, [lead], is_saved=True)


def groups(prices: Prices, now: float, only_live: bool) -> list[Group]:
    """Those that wait first, then the other running groups, and then the most recent."""
    now_running = SessionStatuses(False, sent_log.load_sent_log().profiles)
    now_running.refresh(now, Settings())
    statuses = {each.watcher.ref.id: each for each in now_running.by_id.values()}
    tracker, live = GroupTracker(prices), live_sessions(now_running.watchers.profiles)
    for ref in live:
        tracker.include(ref, is_live=True)
    if not only_live:
        tracker.include_since(now - RECENT_S, list({*own_profiles(), *(each.profile for each in live)}), now)
    tracker.refresh(now)
    held = {each.session for each in held_clients() if not each.passes}
    found: dict[str, Group] = {}
    for each in tracker.groups:
        counters = sorted(each.counters, key=lambda counter: (counter is not each.lead, not counter.is_alive))
        lines = [_line(counter, counter.id in held, statuses.get(counter.id)) for counter in counters]
        found[each.id] = Group(summary(each.teams[0], 100) if each.is_team else "", each.cost_usd, lines)
    for counter in (counter for group in tracker.groups if not group.running for counter in group.counters):
        counter.close()  # Saves the cost, so that the next listing need not read the transcripts.
    for report in snapshots():
        group, saved = found.get(report.id), _saved(report)
        has_lost = group and (
            (group.cost_usd or 0) < (saved.cost_usd or 0) or (saved.team and not group.team)
        )
        found[report.id] = group if group and (group.is_live or not has_lost) else saved
        found[report.id].is_saved = True
    return sorted(found.values(), key=lambda group: (group.rank, -group.last_at))


def data(found: list[Group]) -> Json:
    sessions = [
        {
            "id": session.id,
            "client": session.client,
            "status": session.status,
            "flags": list(session.flags),
            "collisions": [each.data() for each in session.collisions],
            "resumes_at": iso(session.resumes_at),
            "cwd": session.cwd or None,
            "pane": session.pane or None,
            "cost_usd": session.cost_usd,
            "waiting_for": session.waiting_for or None,
            "said": session.said or None,
            "request_id": session.request_id or None,
            "title": session.title or None,
            "team": group.team or None,
            "name": session.name or None,
            "last_activity_at": iso(session.last_at),
            "saved": group.is_saved,
        }
        for group in found
        for session in group.sessions
    ]
    teams = [
        {
            "name": group.team,
            "cost_usd": group.cost_usd,
            "session_id": group.sessions[0].id,
            "live": group.is_live,
            "saved": group.is_saved,
        }
        for group in found
        if group.team
    ]
    return {"sessions": sessions, "teams": teams}
