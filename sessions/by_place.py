"""Picks a session: by a tmux window, by a folder, or the newest."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..clients.catalog import client_at, own_profiles
from ..config import paths
from ..state.files import modified_at
from ..system.git.checkout import find_checkout
from ..system.tmux_env import server_of
from .groups.links import locate
from .ref import SessionRef, journalled_ids, live_sessions, ref_from_hooks

_RECENT = 200  # How many of the ended sessions are looked at.


@dataclass(frozen=True)
class Place:
    """The panes of one tmux window, the one that matters most first."""

    socket: str
    server_pid: int
    server_started_at: float
    panes: dict[str, int]  # id: the process that it runs

    def holds(self, ref: SessionRef, pane: str) -> bool:
        if ref.pane != pane:
            return False
        if not ref.tmux:
            process = ref.process()
            return bool(process and process.runs_under(self.panes[pane]))
        socket, pid = server_of(ref.tmux)
        # A new server on the same socket counts its panes from %0 again.
        is_this_server = pid == self.server_pid or ref.since >= self.server_started_at + 1
        return is_this_server and os.path.realpath(socket) == os.path.realpath(self.socket)


def _standing(ref: SessionRef) -> tuple[object, ...]:
    """Sorts the user's own client first. A client that it started inherits its pane, and is younger."""
    process = ref.process()
    is_teammate = bool(process and ref.client.teammate_of(process)[0])
    return not ref.attended, is_teammate, *(process.standing() if process else (False, -ref.since))


def _recent_from_hooks() -> Iterator[SessionRef]:
    return filter(None, map(ref_from_hooks, journalled_ids()[:_RECENT]))


def of_window(place: Place, shown: SessionRef | None = None) -> SessionRef | None:
    """The first pane's session, else another pane's. `shown` stays while its pane has no other session."""
    live = live_sessions()
    here = {pane: [ref for ref in live if place.holds(ref, pane)] for pane in place.panes}
    first = next(iter(place.panes), "")
    if here.get(first):
        best = min(here[first], key=_standing)
        return shown if shown and shown.pane == first and shown.attended and not best.attended else best
    if shown and shown.pane == first:
        return shown
    if others := [ref for sessions in here.values() for ref in sessions]:
        return min(others, key=_standing)
    ended = (ref for ref in _recent_from_hooks() if ref.tmux and ref.pane in place.panes and ref.attended)
    return shown or next((ref for ref in ended if place.holds(ref, ref.pane)), None)


def _newest_first(folders: list[str], only_live: bool) -> Iterator[tuple[SessionRef, bool]]:
    """Live sessions first. Each comes with whether it is the user's own, not a teammate or `claude -p`."""
    helping = {ref: _standing(ref)[:2] for ref in live_sessions()}
    for ref in sorted(helping, key=lambda ref: (helping[ref], -_active_at(ref))):
        yield ref, not any(helping[ref])
    if only_live:
        return
    for client in map(client_at, own_profiles()):
        for index, file in enumerate(client.sessions()):
            if index < _RECENT or any(client.may_be_of(file.path, folder) for folder in folders):
                ref, place = locate(file.session, client.profile, file.path), client.place_of(file.path)
                project = ref.project or (place.cwd if place else "")
                yield replace(ref, project=project), not (place and place.team)
    for ref in _recent_from_hooks():  # Of another profile, or with no transcript.
        yield ref, ref.attended


def _active_at(ref: SessionRef) -> float:
    return max(ref.since, modified_at(ref.transcript), modified_at(paths.journal(ref.id)))


def of_folder_or_newest(folder: str, only_live: bool = False) -> SessionRef | None:
    """Goes by the folder that a session recorded, since several projects can share a transcript folder."""
    checkout = find_checkout(folder)
    wanted = [os.path.realpath(folder), *([checkout.root] if checkout else [])]
    best: tuple[tuple[int, bool], SessionRef] | None = None
    for ref, is_own in _newest_first([folder, *wanted], only_live):
        project = os.path.realpath(ref.project) if ref.project and "\0" not in ref.project else ""
        rank = (wanted.index(project) if project in wanted else len(wanted), not is_own)
        if best is None or rank < best[0]:
            best = (rank, ref)
        if rank == (0, False):
            break
    return best and best[1]


def live_one(session_id: str) -> SessionRef | None:
    return next((ref for ref in live_sessions() if ref.id == session_id), None)
