"""Finds the sessions that a crash or a reboot ended, and that nobody has resumed."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import psutil

from ..sources import registry
from ..sources.git import branch_of
from ..sources.process import ClientProcess
from ..sources.tmux_variable import server_of
from ..state import files, fold
from ..state.client import Client, client_path
from ..state.live import Live
from .known import Known, journalled_ids, known_from, last_heard_at, registered
from .notes import note_of

LISTED_S = 7 * 86400
_LOOKED_AT = 300
_TOGETHER_S = 60
_STARTS_WITHIN_S = 20  # Until then, a second key must start no second client.


@dataclass(frozen=True)
class Crashed:
    known: Known  # Last heard of at `heard_at`.
    live: Live
    client: Client

    @cached_property
    def branch(self) -> str:
        return branch_of(self.client.cwd or self.known.project)


class Crashes:
    def __init__(self) -> None:
        self._read: dict[str, tuple[float, Crashed]] = {}

    def _heard(self, running: Collection[str], now: float) -> Iterator[Crashed]:
        for name in [each for each in journalled_ids() if each not in running][:_LOOKED_AT]:
            if now - (heard_at := last_heard_at(name)) > LISTED_S:
                return
            if self._read.get(name, (0,))[0] != heard_at:
                live, client = fold.current(name), Client.load(client_path(name)) or Client()
                known = known_from(name, live, client, heard_at)
                self._read[name] = (heard_at, Crashed(known, live, client))
            yield self._read[name][1]

    def find(self, running: Collection[Known], profiles: Iterable[str], now: float) -> list[Crashed]:
        """The latest first."""
        ids = {known.id for known in running}
        heard = list(self._heard(ids, now))
        everyone = [*(replace(known, heard_at=now) for known in running), *(each.known for each in heard)]
        found = [each for each in heard if _was_cut_short(each, everyone)]
        ids |= {each.known.id for each in heard if each.live.env is not None}
        for profile in profiles:  # A client that is killed leaves its entry behind.
            for entry in registry.entries(profile):
                if entry.session_id not in ids and now - max(entry.status_at, entry.started_at) < LISTED_S:
                    ids.add(entry.session_id)
                    found.append(Crashed(registered(entry, profile), Live(), Client()))
        wanted = (each for each in found if _can_be_resumed(each.known, now))
        return sorted(wanted, key=lambda each: -each.known.heard_at)


def _can_be_resumed(known: Known, now: float) -> bool:
    """Before its first prompt a session has no transcript, and nothing to lose."""
    process = known.process()
    return bool(
        process
        and not process.is_alive()
        and files.stamp(known.transcript)
        and (note := note_of(known.id)).dismissed_at < known.heard_at
        and (note.reopened_at < known.heard_at or abs(now - note.reopened_at) > _STARTS_WITHIN_S)
    )


def _was_cut_short(session: Crashed, everyone: list[Known]) -> bool:
    known, live = session.known, session.live
    if live.env is None or not known.attended:
        return False
    if not known.ended:
        return not any(
            each.pid == known.pid and known.since < each.since <= known.heard_at + _TOGETHER_S
            for each in everyone
        )
    if live.ended_by != "other":
        return False
    # So a client ends when its pane is closed, and also when tmux or the machine goes down around it.
    server = server_of(known.tmux)
    if known.tmux:
        has_gone = not ClientProcess(server[1], known.heard_at).is_alive()
        others = [each for each in everyone if server_of(each.tmux) == server]
    else:
        booted_at = psutil.boot_time()
        has_gone = known.heard_at < booted_at
        others = [each for each in everyone if each.heard_at < booted_at]
    return has_gone and all(each.heard_at < known.heard_at + _TOGETHER_S for each in others)
