"""Picks a session: by its id, by a tmux window, by a folder, or the newest."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..config import paths
from ..config.errors import CockpitError
from ..sources.checkouts import find_checkout
from ..sources.tmux_variable import server_of
from ..sources.transcripts import places
from ..state.files import modified_at
from .known import Known, heard_of, journalled_ids, live_sessions
from .notes import note_of

_RECENT = 200  # Of the sessions that have ended, how many are looked at.


@dataclass(frozen=True)
class Place:
    """The panes of one tmux window, the one that matters most first."""

    socket: str
    server_pid: int
    server_started_at: float
    panes: dict[str, int]  # id: the process that it runs

    def holds(self, known: Known, pane: str) -> bool:
        if known.pane != pane:
            return False
        if not known.tmux:
            process = known.process()
            return bool(process and process.runs_under(self.panes[pane]))
        socket, pid = server_of(known.tmux)
        # A new server on the same socket counts its panes from %0 again.
        is_this_server = pid == self.server_pid or known.since >= self.server_started_at + 1
        return is_this_server and os.path.realpath(socket) == os.path.realpath(self.socket)


def _standing(known: Known) -> tuple[object, ...]:
    """A client that the person's client started inherits its pane, and is younger."""
    process = known.process()
    is_teammate = bool(process and process.option("--agent-id"))
    return not known.attended, is_teammate, *(process.standing() if process else (False, -known.since))


def _heard_lately() -> Iterator[Known]:
    return filter(None, map(heard_of, journalled_ids()[:_RECENT]))


def of_window(place: Place, shown: Known | None = None) -> Known | None:
    """The first pane's session, else another pane's. The one `shown` stays while its pane has no other."""
    live = live_sessions()
    here = {pane: [known for known in live if place.holds(known, pane)] for pane in place.panes}
    first = next(iter(place.panes), "")
    if here.get(first):
        best = min(here[first], key=_standing)
        return shown if shown and shown.pane == first and shown.attended and not best.attended else best
    if shown and shown.pane == first:
        return shown
    if others := [known for sessions in here.values() for known in sessions]:
        return min(others, key=_standing)
    ended = (
        known for known in _heard_lately() if known.tmux and known.pane in place.panes and known.attended
    )
    return shown or next((known for known in ended if place.holds(known, known.pane)), None)


def _recorded(transcript: str) -> Known:
    session_id = places.session_id_of(transcript)
    known = heard_of(session_id) or Known(session_id, paths.profile())
    return replace(known, transcript=transcript)


def _newest_first(folders: list[str], only_live: bool) -> Iterator[tuple[Known, bool]]:
    """Live sessions before all others. Each comes with whether it is a person's own, and no helper."""
    helping = {known: _standing(known)[:2] for known in live_sessions()}
    for known in sorted(helping, key=lambda known: (helping[known], -_active_at(known))):
        yield known, not any(helping[known])
    if only_live:
        return
    everything = places.transcripts(paths.profile())
    names = tuple(map(places.folder_name, folders))
    older = [
        path for path in everything[_RECENT:] if os.path.basename(os.path.dirname(path)).startswith(names)
    ]
    for path in [*everything[:_RECENT], *older]:
        row, known = places.first_placed_row(path), _recorded(path)
        yield replace(known, project=known.project or (row and row.cwd) or ""), not (row and row.team_name)
    for known in _heard_lately():  # Of another profile, or with no transcript.
        yield known, known.attended


def _active_at(known: Known) -> float:
    return max(known.since, modified_at(known.transcript), modified_at(paths.journal(known.id)))


def of_folder_or_newest(folder: str, only_live: bool = False) -> Known | None:
    """By the folder that a session recorded: the name of its transcripts' folder fits several."""
    checkout = find_checkout(folder)
    wanted = [os.path.realpath(folder), *([checkout.root] if checkout else [])]
    best: tuple[tuple[int, bool], Known] | None = None
    for known, is_own in _newest_first([folder, *wanted], only_live):
        project = os.path.realpath(known.project) if known.project and "\0" not in known.project else ""
        rank = (wanted.index(project) if project in wanted else len(wanted), not is_own)
        if best is None or rank < best[0]:
            best = (rank, known)
        if rank == (0, False):
            break
    return best and best[1]


def live_one(session_id: str) -> Known | None:
    return next((known for known in live_sessions() if known.id == session_id), None)


def every_id() -> set[str]:
    recorded = map(places.session_id_of, places.transcripts(paths.profile()))
    return {*(known.id for known in live_sessions()), *recorded, *journalled_ids()}


def nicknamed(nickname: str, sessions: Iterable[str]) -> list[str]:
    return sorted(name for name in sessions if note_of(name).nickname.lower() == nickname.strip().lower())


def by_id(prefix: str) -> Known:
    if not prefix.strip():  # An unset variable must not choose a session.
        raise CockpitError("the session's id is empty")
    live = {known.id: known for known in live_sessions()}
    recorded = {places.session_id_of(path): path for path in reversed(places.transcripts(paths.profile()))}
    everyone = {*live, *recorded, *journalled_ids()}
    matches = sorted(name for name in everyone if name.lower().startswith(prefix.strip().lower()))
    matches = matches or nicknamed(prefix, live) or nicknamed(prefix, everyone)
    if prefix in everyone:
        matches = [prefix]
    if len(matches) > 1:
        raise CockpitError(f"{len(matches)} sessions begin with {prefix}: {', '.join(matches[:4])}")
    if matches and matches[0] in recorded and matches[0] not in live:
        return _recorded(recorded[matches[0]])
    if known := (live.get(matches[0]) or heard_of(matches[0])) if matches else None:
        return known
    raise CockpitError(f"no session begins with {prefix}, in {paths.profile()} or in our journals")
