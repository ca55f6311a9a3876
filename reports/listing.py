"""The sessions and teams that run, that ran lately, and that were saved."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..alerts import memory
from ..alerts.situation import Situation, Status
from ..budget.memory import stops_in_force
from ..config import paths
from ..config.prices import Prices
from ..config.settings import Settings
from ..model.accounts import larger_usd
from ..model.census import Census
from ..model.crew import Crew
from ..model.known import live_sessions
from ..model.meter import Meter
from ..model.notes import note_of
from ..state import files
from ..state.codec import Json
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
    name: str = ""  # Of a teammate.
    word: str = ""  # Its status, or `suspended` or `limited`.
    flags: Sequence[str] = ()
    resumes_at: float = 0.0


@dataclass
class Group:
    """A session with its team."""

    team: str  # Empty without one.
    cost_usd: float | None
    sessions: list[SessionLine]  # The lead's first.
    is_saved: bool = False

    @property
    def is_live(self) -> bool:
        return any(session.status != "ended" for session in self.sessions)

    @property
    def last_at(self) -> float:
        return max(session.last_at for session in self.sessions)


def _line(meter: Meter, held: set[str], statuses: dict[str, Status]) -> SessionLine:
    account, session = meter.account, meter.session
    cost_usd = larger_usd([account.total])
    line = SessionLine(
        printable(meter.id),
        "ended",
        summary(account.project, 1000),
        cost_usd if cost_usd or (session and session.money.cost_usd is not None) else None,
        max(map(files.modified_at, (account.transcript, paths.journal(meter.id)))) or meter.known.heard_at,
        name=summary(account.name, 60),
    )
    if session and session.alive:
        line.title = note_of(meter.id).nickname or summary(session.title)
        line.pane = summary(session.place()[1] or meter.known.pane)
        line.cwd = summary(session.cwd, 1000)
        status = statuses.get(meter.id)
        if status and status.state == "waiting" and (need := status.need or status.forwarded):
            line.status, line.waiting_for = "waiting", need.what
        elif meter.id in held:
            line.status = "held"
        elif status and status.word in ("suspended", "limited"):
            line.status = status.state
        else:
            is_busy = session.activity.state in ("working", "waiting") or session.activity.agents
            line.status = "working" if is_busy or (status and status.state == "working") else "idle"
        if status:
            line.flags, line.resumes_at = status.flags, status.activity.resumes_at
            line.word = status.word if status.word != status.state else ""
    return line


def _group(crew: Crew, held: set[str], statuses: dict[str, Status]) -> Group:
    meters = sorted(crew.meters, key=lambda each: (each is not crew.lead, not each.is_alive))
    lines = [_line(meter, held, statuses) for meter in meters]
    return Group(summary(crew.teams[0], 100) if crew.is_team else "", crew.cost_usd, lines)


def _saved(report: Report) -> Group:
    lead = SessionLine(
        report.session_id, "ended", report.project, report.cost_usd, report.last_at, report.title
    )
    return Group(report.team if report.is_team else "", report.cost_usd, [lead], is_saved=True)


def groups(prices: Prices, now: float, only_live: bool) -> list[Group]:
    """Those that run first, and then the latest."""
    situation = Situation(False, memory.recall().profiles)
    situation.refresh(now, Settings())
    statuses = {each.tracker.known.id: each for each in situation.statuses.values()}
    census, live = Census(prices), live_sessions(situation.fleet.profiles)
    for known in live:
        census.include(known, is_live=True)
    if not only_live:
        census.include_since(now - RECENT_S, list({paths.profile(), *(each.profile for each in live)}), now)
    census.refresh(now)
    held = {stop.session for stop in stops_in_force() if not stop.passes}
    found = {crew.id: _group(crew, held, statuses) for crew in census.crews}
    for meter in (meter for crew in census.crews if not crew.live for meter in crew.meters):
        meter.close()  # Then the next listing need not read its transcripts.
    for report in snapshots():
        group, saved = found.get(report.id), _saved(report)
        has_lost = group and (
            (group.cost_usd or 0) < (saved.cost_usd or 0) or (saved.team and not group.team)
        )
        found[report.id] = group if group and (group.is_live or not has_lost) else saved
        found[report.id].is_saved = True
    return sorted(found.values(), key=lambda group: (not group.is_live, -group.last_at))


def data(found: list[Group]) -> Json:
    sessions = [
        {
            "id": session.id,
            "status": session.status,
            "flags": list(session.flags),
            "resumes_at": iso(session.resumes_at),
            "cwd": session.cwd or None,
            "pane": session.pane or None,
            "cost_usd": session.cost_usd,
            "waiting_for": session.waiting_for or None,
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
