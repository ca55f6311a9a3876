"""What the hooks, the status line, the keeper and the registry know of one session. It is only read."""

from dataclasses import replace

from ..config import paths
from ..sources import registry
from ..sources.client_settings import read_client_settings
from ..sources.transcripts.places import find_transcript
from ..state import codec, files, fold
from ..state.client import Client, client_path
from ..state.live import Live
from ..state.slow import Gauge, Slow, slow_path
from .known import Known, known_from, last_heard_at


class Cached:
    def __init__(self, known: Known) -> None:
        self.known: Known = known
        self.process = known.process()
        self.live, self.client, self.slow = Live(), Client(), Slow()
        self.alive = False
        self._paths = (paths.journal(known.id), client_path(known.id), slow_path(known.id))
        self._stamps: list[files.Stamp | None] = []
        self._found = b""

    def catch_up(self, now: float, thorough: bool) -> bool:
        """Returns whether anything is new."""
        entry_path = registry.entry_path(self.known.profile, self.known.pid)
        stamps = [files.stamp(path) for path in (*self._paths, entry_path)]
        changed, was_alive = stamps != self._stamps, self.alive
        if changed and stamps[:2] + stamps[3:] == self._stamps[:2] + self._stamps[3:]:
            changed = self._has_keeper_found_more()
        elif changed and stamps[2:3] != self._stamps[2:3]:
            self._found = b""
        self._stamps = stamps
        if changed:
            self._read()
        if changed or thorough:
            known = self.known
            if not known.pid:
                self.known = replace(known, heard_at=last_heard_at(known.id))
            if not known.transcript:
                self.known = replace(self.known, transcript=find_transcript(known.profile, known.id))
            self.alive, was_suspended = self.known.is_alive(self.process, now), bool(self.slow.suspended_at)
            self.slow.note_suspension(bool(self.process and self.process.is_suspended()), now)
            changed |= was_suspended != bool(self.slow.suspended_at)
        return changed or self.alive != was_alive

    def _has_keeper_found_more(self) -> bool:
        """Than a new figure for the budget pill, which each session of a team gets for every reply."""
        stored = Slow.load(slow_path(self.known.id)) or Slow()
        stored.budget = Gauge(held_at=stored.budget.held_at) if stored.budget and stored.is_held else None
        before, self._found = self._found, codec.dumps(stored)
        return self._found != before

    def _read(self) -> None:
        session_id, known = self.known.id, self.known
        while fold.is_far_behind(session_id) and fold.advance(session_id):
            pass  # The cache was deleted or swept.
        self.live, self.client = fold.current(session_id), Client.load(client_path(session_id)) or Client()
        heard = known_from(session_id, self.live, self.client, last_heard_at(session_id))
        if heard.since and (heard.since >= known.since or heard.pid == known.pid):
            transcript = known.transcript if files.stamp(known.transcript) else heard.transcript
            self.known = replace(heard, transcript=transcript, project=heard.project or known.project)
            if heard.pid != known.pid:
                self.process = heard.process()
        known = self.known
        self.slow = Slow.load(slow_path(session_id)) or Slow(
            settings=vars(read_client_settings(known.profile, known.project))
        )
        entry = registry.read_entry(registry.entry_path(known.profile, known.pid)) or registry.Entry(
            "", 0, ""
        )
        self.slow.status, self.slow.status_at = entry.status, entry.status_at
        self.slow.waiting_for = entry.waiting_for
        if not heard.since and entry.session_id:  # With no hooks, only the registry tells of a `/clear`.
            self.known = replace(known, ended=entry.session_id != session_id)

    def move_to(self, known: Known) -> None:
        """It was resumed by another process, which only the registry told of."""
        self.known, self.process, self._stamps = known, known.process(), []

    def variable(self, name: str) -> str:
        return (self.live.env or {}).get(name, "")


def is_of_an_earlier_process(at: float, cached: Cached) -> bool:
    """Whether work that was last seen `at` ended with a client that has since been started again."""
    if cached.live.env is None and not cached.client.since:
        return at < cached.known.since  # By the registry.
    return cached.live.started_by in ("resume", "fork") and at < cached.live.started_at
