"""Which team to watch, and when it has ended."""

from contextlib import suppress

from ..config import paths
from ..config.errors import CockpitError
from ..model import finder
from ..model.kin import locate
from ..model.known import Known, live_sessions
from ..sources.team_files import TeamFiles
from ..state.files import modified_at
from .snapshots import save_snapshot
from .team import Team

_GONE_S = 3.0  # Longer than the gap that a `/clear` or a rewritten file leaves.
_SAVE_S = 60.0


def likeliest_team(of_window: Known | None, folder: str) -> Known:
    """This window's session if it has teammates, else the newest team that runs, else the nearest session."""
    live = live_sessions()
    profiles = {paths.profile(), *(known.profile for known in live)}
    teams = [(each, config) for each in profiles for config in TeamFiles().configs(each) if config.members]
    teams.sort(key=lambda team: -team[1].created_at)
    leads = [
        known
        for _, config in teams
        for known in live
        if known.id == config.lead_session or known.pid == config.lead_pid != 0
    ]
    here = of_window and next((known for known in live if known.id == of_window.id), None)
    leads.sort(key=lambda known: (known != here, known.project != folder))
    if found := next(iter(leads), None) or here or finder.of_folder_or_newest(folder, only_live=True):
        return found
    # A lead without our hooks may be in no registry, and one that was killed leaves its team behind.
    left = [locate(config.lead_session, profile) for profile, config in teams if config.lead_session]
    nearest = filter(None, [of_window or finder.of_folder_or_newest(folder)])
    if found := max([*left, *nearest], key=lambda known: modified_at(known.transcript), default=None):
        return found
    raise CockpitError("there is no team or session to watch yet. Start Claude Code first")


class Watching:
    def __init__(self, stuck_after_s: float, now: float) -> None:
        self._stuck_after_s, self._saved_at = stuck_after_s, now
        self.team: Team | None = None
        self.has_ended = False
        self._had_folder = False
        self._seen_at: float | None = None

    def goes_on(self, team: Team, now: float) -> bool:
        self.team, crew = team, team.crew
        if team.is_read and abs(now - self._saved_at) >= _SAVE_S:  # A watcher can be killed.
            self._saved_at = now
            with suppress(OSError, CockpitError):
                save_snapshot(team.whole_report(now, self._stuck_after_s))
        self._had_folder |= team.has_folder
        # With no process to tell, a session seems alive for a minute after its last word.
        is_sure = any(meter.known.pid for meter in crew.live)
        if crew.live and (is_sure or team.has_folder or not self._had_folder):
            self._seen_at = now
        self.has_ended = self._seen_at is None or abs(now - self._seen_at) >= _GONE_S
        return not self.has_ended
