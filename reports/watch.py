"""Which team to watch, and when it has ended."""

from contextlib import suppress

from msgspec import Struct

from ..clients.catalog import client_at, usual_client
from ..config import paths
from ..config.errors import CockpitError
from ..sessions import by_place
from ..sessions.groups.links import locate
from ..sessions.ref import SessionRef, live_sessions
from ..state.files import modified_at
from .snapshots import save_snapshot
from .team import Team

_GONE_S = 3.0  # Longer than the gap that a `/clear` or a rewritten file leaves.
_SAVE_S = 60.0


def likeliest_team(of_window: SessionRef | None, folder: str) -> SessionRef:
    """This window's session if it has teammates, else the newest team that runs, else the nearest session."""
    live = live_sessions()
    profiles = {paths.profile(), *(ref.profile for ref in live)}
    teams = [(each, config) for each in profiles for config in client_at(each).teams() if config.members]
    teams.sort(key=lambda team: -team[1].created_at)
    leads = [
        ref
        for _, config in teams
        for ref in live
        if ref.id == config.lead_session or ref.pid == config.lead_pid != 0
    ]
    here = of_window and next((ref for ref in live if ref.id == of_window.id), None)
    leads.sort(key=lambda ref: (ref != here, ref.project != folder))
    if found := next(iter(leads), None) or here or by_place.of_folder_or_newest(folder, only_live=True):
        return found
    # A lead without our hooks may be in no registry, and a killed lead leaves its team's files behind.
    left = [locate(config.lead_session, profile) for profile, config in teams if config.lead_session]
    nearest = filter(None, [of_window or by_place.of_folder_or_newest(folder)])
    if found := max([*left, *nearest], key=lambda ref: modified_at(ref.transcript), default=None):
        return found
    raise CockpitError(f"there is no team or session to watch yet. Start {usual_client().title} first")


class TeamWatch(Struct):
    _stuck_after_s: float
    _saved_at: float
    team: Team | None = None
    has_ended: bool = False
    _had_folder: bool = False
    _seen_at: float | None = None

    def goes_on(self, team: Team, now: float) -> bool:
        self.team, group = team, team.group
        if team.is_read and abs(now - self._saved_at) >= _SAVE_S:  # `cockpit watch` can be killed.
            self._saved_at = now
            with suppress(OSError, CockpitError):
                save_snapshot(team.whole_report(now, self._stuck_after_s))
        self._had_folder |= team.has_folder
        # With no pid to check, a session seems alive for a minute after its last event.
        is_sure = any(counter.ref.pid for counter in group.running)
        if group.running and (is_sure or team.has_folder or not self._had_folder):
            self._seen_at = now
        self.has_ended = self._seen_at is None or abs(now - self._seen_at) >= _GONE_S
        return not self.has_ended
