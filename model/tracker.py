"""Follows one session's files and process, and works out the slow part of its cached state."""

from ..config import paths
from ..sources import client_settings, registry
from ..sources.process import ClientProcess
from ..sources.transcript_tail import TranscriptTail
from ..state import codec, files, fold
from ..state.client import Client, client_path
from ..state.live import Live
from ..state.prompts import JITTER_S
from ..state.slow import Slow, slow_path
from .known import QUIET_S, known_from
from .silent_ends import note_agent_ends, note_turn_end


class Tracker:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.live, self.client = Live(), Client()
        self.slow = Slow.load(slow_path(session_id)) or Slow()
        self.slow.ended = False
        self.pid: int = 0
        self.started_at = 0.0
        self.cwd = self.project = self.profile = ""
        self.mark = f"{paths.active_dir()}/{session_id}"
        self._paths = (paths.journal(session_id), client_path(session_id), slow_path(session_id))
        self._stamps: dict[str, object] = {}
        self._process: ClientProcess | None = None
        self._tail = TranscriptTail("")
        self._saved: tuple[bytes, files.Stamp | None] = (b"", None)

    def _changed(self, name: str, stamp: object) -> bool:
        if name in self._stamps and self._stamps[name] == stamp:
            return False
        self._stamps[name] = stamp
        return True

    def glance(self) -> bool:
        """The quick look, several times a second. Returns whether anything is new."""
        journal_path, client_file, _ = self._paths
        changed = False
        if self._changed("journal", files.stamp(journal_path)):
            if fold.advance(self.id):
                del self._stamps["journal"]  # There is more: the cache was deleted.
            self.live, changed = fold.current(self.id), True
        if self._changed("client", files.stamp(client_file)):
            self.client, changed = Client.load(client_file) or self.client, True
        if changed:
            self._locate()
        return self._read_registry() or changed

    def _locate(self) -> None:
        known = known_from(self.id, self.live, self.client, files.modified_at(self.mark))
        if known.pid != self.pid:
            self.pid, self._process = known.pid, known.process()
            self.slow.teammate = bool(self._process and self._process.option("--agent-id"))
        self.started_at, self.project, self.profile = known.since, known.project, known.profile
        self.cwd = self.client.cwd or self.live.cwd
        if known.transcript != self._tail.path:
            self._tail = TranscriptTail(known.transcript)

    def _read_registry(self) -> bool:
        # By process, not by the id in the entry: that lags behind a `/clear`.
        path = registry.entry_path(self.profile, self.pid)
        stamp = files.stamp(path)
        if not self._changed("registry", stamp):
            return False
        entry = registry.read_entry(path) if stamp else registry.Entry("", 0, "")
        if entry is None:
            del self._stamps["registry"]  # Caught in the middle of a write.
            return False
        self.slow.status, self.slow.status_at, self.slow.waiting_for = (
            entry.status,
            entry.status_at,
            entry.waiting_for,
        )
        return True

    def study(self, now: float) -> None:
        """The longer look, when something is new and once a second."""
        slow, tail = self.slow, self._tail
        tail.catch_up()
        if tail.compacted_at:
            slow.compacted_at, slow.compacted_to_tokens = tail.compacted_at, tail.compacted_to_tokens
        slow.cache_expires_at, slow.refused_at = tail.cache_expires_at, tail.refused_at
        note_turn_end(self.live, slow, tail.interrupted_at, now)
        note_agent_ends(self.live, slow, tail.path, now)
        given, window = (
            self._process.option(flag) if self._process else "" for flag in ("--settings", "--autocompact")
        )
        layers = client_settings.settings_files(self.profile, self.project, given)
        if self._changed("settings", (self.pid, self.profile, [files.stamp(path) for path in layers])):
            slow.settings = client_settings.read_client_settings(self.profile, self.project, given, window)

    def agents_left_running(self) -> list[str]:
        """At its end. They run on if that was a `/clear`."""
        over_at = self.slow.agents_over_at or {}
        running = self.live.agents.running(self.live.started_at - JITTER_S / 2)
        return [name for name, agent in running.items() if agent.alive_at > over_at.get(name, 0)]

    def has_ended(self, now: float) -> bool:
        if self.live.ended_at > self.started_at:
            return True
        if self._process:
            return not self._process.is_alive()
        return now - files.modified_at(self.mark) > QUIET_S

    def save(self) -> None:
        path = self._paths[2]
        content = codec.dumps(self.slow)
        if (content, files.stamp(path)) != self._saved:
            self.slow.save(path)
            self._saved = (content, files.stamp(path))


def replaced(trackers: list[Tracker]) -> list[Tracker]:
    """A process runs one session at a time, so `/clear` and `/resume` end the one before."""
    newest = {tracker.pid: tracker for tracker in sorted(trackers, key=lambda tracker: tracker.started_at)}
    return [tracker for tracker in trackers if tracker.pid and newest[tracker.pid] is not tracker]
