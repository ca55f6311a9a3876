"""Finds the sessions that belong together: those on either side of a `/clear`, and a lead's teammates."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...clients.catalog import client_at, own_profiles
from ...clients.facts import TeamConfig, usual_team
from ...clients.records import File
from ...config import paths
from ...state.files import modified_at
from ...state.journal import Event
from ...system import process
from ...system.tmux_env import server_of
from ..ref import SessionRef, journalled_ids, ref_from_hooks
from ..spend.counter import SpendCounter
from ..spend.reported import ReportedSpend
from ..spend.store import load_account

_SAME_MOMENT_S = 10
_LISTED_S = 1.0
_OUTLIVES_S = 3600  # If a lead has no record of teammates, they are looked for up to this long after it.


def _are_one_clear(end: Event, start: Event | None) -> bool:
    if not start or start.cause != "clear":
        return False
    return start.pid == end.pid != 0 and abs(start.t - end.t) < _SAME_MOMENT_S


def has_teammates(lead: SpendCounter, config: TeamConfig | None) -> bool:
    """By the team's file, or by the lead's own tool calls."""
    launches = lead.session and lead.session.transcripts.tool_calls.teammates
    return bool(launches or (config and config.members))


class GroupLinks:
    def __init__(self) -> None:
        self._reported: dict[str, ReportedSpend] = {}
        self._listed: dict[str, tuple[float, list[File]]] = {}

    def transcripts(self, profile: str, now: float) -> list[File]:
        """The last written first."""
        if profile not in self._listed or abs(now - self._listed[profile][0]) > _LISTED_S:
            self._listed[profile] = (now, client_at(profile).sessions())
        return self._listed[profile][1]

    def _others_since(self, at: float, own_id: str) -> Iterator[ReportedSpend]:
        for name in reversed(journalled_ids()):
            if name != own_id and modified_at(paths.journal(name)) >= at - _SAME_MOMENT_S:
                yield self._reported.setdefault(name, ReportedSpend(name)).catch_up()

    def through_clears(self, counter: SpendCounter) -> list[str]:
        own, found = counter.reported, list[str]()
        if own.birth and own.born_of == "clear":
            ends = ((each.id, end) for each in self._others_since(own.birth.t, own.id) for end in each.clears)
            found.append(next((name for name, end in ends if _are_one_clear(end, own.birth)), ""))
        for end in own.clears:
            others = self._others_since(end.t, own.id)
            found.append(next((each.id for each in others if _are_one_clear(end, each.birth)), ""))
        if not any(found) and own.born_of in ("", "clear") and counter.session:
            # Without hooks: after a `/clear`, a reply names the process's first session, which lacks it.
            transcripts = counter.session.transcripts
            if (first := transcripts.main.first_request) and first.key not in transcripts.copied_keys():
                found.append(first.origin)
        return [name for name in found if name]

    def config_of(self, counter: SpendCounter) -> TeamConfig | None:
        ref, client = counter.ref, counter.is_alive and counter.session and counter.session.watcher.process
        for config in ref.client.teams():
            # The pid of a lead that was killed can go to a later client.
            began_at = client.standing()[1] if client and config.lead_pid == ref.pid else math.inf
            is_same_process = began_at - _SAME_MOMENT_S < (config.created_at or math.inf)
            if config.lead_session == counter.id or is_same_process:
                return config
        return None

    def teammates(self, lead: SpendCounter, config: TeamConfig | None, now: float) -> list[SessionRef]:
        """New teammates in panes, by their transcripts: the team's file lacks those that have left."""
        account = lead.account
        teams = {*account.leads, usual_team(lead.id)}
        is_open_ended = lead.is_alive or has_teammates(lead, config)
        latest = math.inf if is_open_ended else modified_at(account.transcript) + _OUTLIVES_S
        return [
            locate(file.session, account.profile, file.path)
            for file in self.transcripts(account.profile, now)
            if account.started_at - _SAME_MOMENT_S <= file.written_at <= latest
            and file.session not in account.related
            if (place := lead.ref.client.place_of(file.path)) and place.team in teams
        ]

    def lead_of(self, teammate: SpendCounter, now: float) -> str:
        team, profile = teammate.account.team, teammate.account.profile
        named = (config.lead_session for config in client_at(profile).teams() if config.name == team)
        recorded = (file.session for file in self.transcripts(profile, now))
        return next(named, "") or next((name for name in recorded if usual_team(name) == team), "")


def locate(session_id: str, profile: str, transcript: str = "") -> SessionRef:
    ref, account = ref_from_hooks(session_id), load_account(session_id)
    ref = ref or SessionRef(session_id, account.profile if account else profile)
    if transcript := transcript or ref.client.transcript_of(session_id, ref.transcript):
        return replace(ref, transcript=transcript)
    for other in own_profiles():
        if other != ref.profile and not ref.since and (path := client_at(other).transcript_of(session_id)):
            return replace(ref, profile=other, transcript=path)
    return ref


def teammate_without_hooks(teammate: SpendCounter, lead: SpendCounter, now: float) -> SessionRef | None:
    """A teammate that runs none of our hooks is in no registry either. It is in a pane beside its lead."""
    tmux, _ = lead.session.place() if lead.session else ("", "")
    account = teammate.account
    pid = teammate.ref.client.teammate_under(server_of(tmux)[1], account.name, account.team)
    if pid and process.ClientProcess(pid, modified_at(teammate.ref.transcript)).is_alive():
        return replace(teammate.ref, pid=pid, seen_at=now)
    return None
