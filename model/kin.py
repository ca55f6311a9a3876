"""Finds the sessions that belong together: those on either side of a `/clear`, and a lead's teammates."""

from collections.abc import Iterator
from dataclasses import replace

from ..config import paths
from ..sources import process
from ..sources.team_files import Config, TeamFiles, usual_name
from ..sources.tmux_variable import server_of
from ..sources.transcripts import places
from ..state.files import modified_at
from ..state.journal import Event
from .accounts import load_account
from .known import Known, heard_of, journalled_ids
from .meter import Meter
from .money import copied_requests
from .readings import Readings

_SAME_MOMENT_S = 10
_LISTED_S = 1.0
_OUTLIVES_S = 3600  # A teammate whose lead has no record of it is looked for until so long after the lead.


def _are_one_clear(end: Event, start: Event | None) -> bool:
    return bool(
        start
        and start.cause == "clear"
        and start.pid == end.pid != 0
        and abs(start.t - end.t) < _SAME_MOMENT_S
    )


class Kin:
    def __init__(self) -> None:
        self.team_files = TeamFiles()
        self._readings: dict[str, Readings] = {}
        self._teams: dict[str, str] = {}  # By transcript: the team of which it is a member, if any.
        self._listed: dict[str, tuple[float, list[tuple[str, float]]]] = {}

    def transcripts(self, profile: str, now: float) -> list[tuple[str, float]]:
        """With when each was last written, the latest first."""
        if profile not in self._listed or abs(now - self._listed[profile][0]) > _LISTED_S:
            self._listed[profile] = (now, [(path, modified_at(path)) for path in places.transcripts(profile)])
        return self._listed[profile][1]

    def _journals_since(self, at: float) -> Iterator[Readings]:
        for name in reversed(journalled_ids()):
            if modified_at(paths.journal(name)) >= at - _SAME_MOMENT_S:
                yield self._readings.setdefault(name, Readings(name)).catch_up()

    def through_clears(self, meter: Meter) -> list[str]:
        own, found = meter.readings, list[str]()
        if own.birth and own.born_of == "clear":
            others = (each for each in self._journals_since(own.birth.t) if each.id != meter.id)
            found += [
                next(
                    (
                        each.id
                        for each in others
                        if any(_are_one_clear(end, own.birth) for end in each.clears)
                    ),
                    "",
                )
            ]
        for end in own.clears:
            others = (each for each in self._journals_since(end.t) if each.id != meter.id)
            found += [next((each.id for each in others if _are_one_clear(end, each.birth)), "")]
        if not any(found) and own.born_of in ("", "clear") and meter.session:
            # With no word from hooks: a reply names its process's first session, which does not have it.
            main = meter.session.transcripts.main
            first = next(iter(meter.session.transcripts.book.requests), None)
            if first in main.foreign and first not in copied_requests(main):
                found.append(main.foreign[first])
        return [name for name in found if name]

    def config_of(self, meter: Meter) -> Config | None:
        known = meter.known
        for config in self.team_files.configs(known.profile):
            # The number of a lead that was killed can go to another client.
            is_same_process = meter.is_alive and config.lead_pid == known.pid and self._is_of(config, meter)
            if config.lead_session == meter.id or is_same_process:
                return config
        return None

    def _is_of(self, config: Config, meter: Meter) -> bool:
        client = meter.session and meter.session.cached.process
        return bool(client and client.standing()[1] - _SAME_MOMENT_S < (config.created_at or float("inf")))

    def teammates(self, lead: Meter, config: Config | None, now: float) -> list[Known]:
        """Those in panes that its account lacks, by their transcripts: one may have left the team's file."""
        account, session = lead.account, lead.session
        teams = {*account.leads, usual_name(lead.id)}
        has_any = (config and config.members) or (session and session.transcripts.book.teammates)
        latest = float("inf") if has_any or lead.is_alive else modified_at(account.transcript) + _OUTLIVES_S
        found: list[Known] = []
        for path, written_at in self.transcripts(account.profile, now):
            if account.started_at - _SAME_MOMENT_S <= written_at <= latest and self._team_of(path) in teams:
                name = places.session_id_of(path)
                found += [] if name in account.kin else [locate(name, account.profile, path)]
        return found

    def _team_of(self, transcript: str) -> str:
        if transcript not in self._teams and (row := places.first_placed_row(transcript)):
            self._teams[transcript] = row.team_name or ""
        return self._teams.get(transcript, "")

    def lead_of(self, mate: Meter, now: float) -> str:
        team, profile = mate.account.team, mate.account.profile
        named = (config.lead_session for config in self.team_files.configs(profile) if config.name == team)
        recorded = (places.session_id_of(path) for path, _ in self.transcripts(profile, now))
        return next(named, "") or next((name for name in recorded if usual_name(name) == team), "")


def locate(session_id: str, profile: str, transcript: str = "") -> Known:
    known, account = heard_of(session_id), load_account(session_id)
    known = known or Known(session_id, account.profile if account else profile)
    transcript = transcript or known.transcript or places.find_transcript(known.profile, session_id)
    return replace(known, transcript=transcript)


def unheard_teammate(mate: Meter, lead: Meter, now: float) -> Known | None:
    """A teammate that runs none of our hooks is in no registry either. It is in a pane beside its lead."""
    tmux, _ = lead.session.place() if lead.session else ("", "")
    pid = process.started_with(server_of(tmux)[1], "--agent-id", f"{mate.account.name}@{mate.account.team}")
    if pid and process.ClientProcess(pid, modified_at(mate.known.transcript)).is_alive():
        return replace(mate.known, pid=pid, heard_at=now)
    return None
