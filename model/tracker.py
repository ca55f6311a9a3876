"""Follows one session's files and process, and works out the slow part of its cached state."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from ..config import paths
from ..hooks.events import ENVIRONMENT
from ..sources import client_settings, registry
from ..sources.process import ClientProcess
from ..sources.transcript_tail import TranscriptTail
from ..sources.transcripts.places import find_transcript
from ..state import codec, files, fold, journal
from ..state.client import Client, client_path
from ..state.live import Live
from ..state.prompts import JITTER_S
from ..state.slow import Slow, slow_path
from .doings import Doings
from .known import QUIET_S, Known, known_from
from .silent_ends import note_agent_ends, note_turn_end

# How far back a first look goes: in the journal of an idle session, of a busy one, and for an open question.
_IDLE_BYTES, _BUSY_BYTES, _QUESTION_BYTES = 16 << 10, 128 << 10, 8 << 20
_QUESTIONS = (b'"PermissionRequest"', b'"Elicitation', b'"Notification"')
_FIRST_TAIL_BYTES = 128 << 10

Depth = Literal["registry", "journal", "everything"]


class Tracker:
    def __init__(self, session_id: str, keeps: bool, registered: Known | None = None) -> None:
        """Only the keeper's `keeps` what it finds. A session that is only `registered` runs no hooks."""
        self.id, self.registered, self._keeps = session_id, registered, keeps
        self.known: Known = registered or Known(session_id, paths.profile())
        self.live, self.client, self.doings = Live(), Client(), Doings()
        self.slow = Slow.load(slow_path(session_id)) or Slow()
        self.slow.ended = False
        self.entry = registry.Entry("", 0, "")
        self.process: ClientProcess | None = None
        self.teammate = self.team = ""  # Its name and its team's, if it runs in a team's pane.
        self.tail = TranscriptTail("")
        self.mark = paths.active_mark(session_id)
        self._paths = (paths.journal(session_id), client_path(session_id), slow_path(session_id))
        self._entry_path = ""
        self._stamps: dict[str, object] = {}
        self._inherited: dict[str, str] | None = None
        self._given = ("", "")
        self._saved: tuple[bytes, files.Stamp | None] = (b"", None)

    @property
    def pid(self) -> int:
        return self.known.pid

    @property
    def cwd(self) -> str:
        return self.client.cwd or self.live.cwd or self.known.project

    @property
    def is_idle(self) -> bool:
        return self.slow.is_idle

    def variable(self, name: str) -> str:
        """Of its environment. With no hook to tell, that is read from its process."""
        if self.live.env is not None and self.live.pid == self.pid:
            return self.live.env.get(name, "")
        if self._inherited is None:
            env = (self.process and self.process.environment()) or {}
            self._inherited = {name: env[name] for name in ENVIRONMENT if name in env}
        return self._inherited.get(name, "")

    def _changed(self, name: str, stamp: object) -> bool:
        if name in self._stamps and self._stamps[name] == stamp:
            return False
        self._stamps[name] = stamp
        return True

    def glance(self, depth: Depth) -> bool:
        """The quick look, several times a second. Returns whether anything is new.

        With no news down to `depth`, it looks no further.
        """
        journal_path, client_file, slow_file = self._paths
        changed = bool(self._entry_path) and self._read_registry()
        if not changed and (
            depth == "registry"
            or (depth == "journal" and files.stamp(journal_path) == self._stamps["journal"])
        ):
            return False
        is_first, has_moved = "journal" not in self._stamps, False
        if self._changed("journal", stamp := files.stamp(journal_path)):
            self._fold(stamp, is_first)
            has_moved = True
        if self._changed("client", files.stamp(client_file)):
            self.client, has_moved = Client.load(client_file) or self.client, True
        if has_moved:
            self._locate()
        if is_first:
            self._recall(stamp[1] if stamp else 0)
        if not self._keeps and self._changed("slow", files.stamp(slow_file)):
            kept = Slow.load(slow_file) or Slow()
            self.slow.budget, self.slow.inherited_agents, changed = kept.budget, kept.inherited_agents, True
            self.slow.suspended_at = kept.suspended_at or self.slow.suspended_at
        return changed or has_moved

    def _fold(self, stamp: files.Stamp | None, is_first: bool) -> None:
        events = None if is_first else fold.follow(self.live, self.id, stamp)
        if events is None:
            while fold.is_far_behind(self.id) and fold.advance(self.id):
                pass  # The cache was deleted.
            self.live = fold.current(self.id)
            self._recall(0 if is_first or not stamp else stamp[1])
        else:
            self.doings.add(events)
        if self._keeps and (events is None or (events and events[-1].event == journal.READING)):
            fold.keep(self.id, self.live)  # A hook does that itself.

    def _recall(self, size: int) -> None:
        if not size:
            return
        reads: list[tuple[int, tuple[bytes, ...]]] = [(_IDLE_BYTES if self.is_idle else _BUSY_BYTES, ())]
        if self.slow.status == "waiting" or self.live.open_questions():
            reads.append((_QUESTION_BYTES, _QUESTIONS))
        with suppress(OSError):
            for most, only in reads:
                self.doings.add(journal.read(self.id, max(0, size - most), most + 1, only)[0])

    def _locate(self) -> None:
        before = self.known
        self.known = known = self.registered or known_from(
            self.id, self.live, self.client, files.modified_at(self.mark)
        )
        if known.pid != before.pid or not self._entry_path:
            process = self.process = known.process()
            member, *given = (
                process.option(flag) if process else ""
                for flag in ("--agent-id", "--settings", "--autocompact")
            )
            self.teammate, _, self.team = member.partition("@")
            self.slow.teammate, self._given, self._inherited = bool(member), (given[0], given[1]), None
        if known.transcript != self.tail.path:
            self.tail = TranscriptTail(known.transcript, _FIRST_TAIL_BYTES)
        # By process, not by the id in the entry: that lags behind a `/clear`.
        if (path := registry.entry_path(known.profile, known.pid)) != self._entry_path:
            self._entry_path = path
            self._read_registry()

    def _read_registry(self) -> bool:
        stamp = files.stamp(self._entry_path)
        if not self._changed("registry", stamp):
            return False
        entry = registry.read_entry(self._entry_path) if stamp else registry.Entry("", 0, "")
        if entry is None:
            del self._stamps["registry"]  # Caught in the middle of a write.
            return False
        self.entry, slow = entry, self.slow
        slow.status, slow.status_at, slow.waiting_for = entry.status, entry.status_at, entry.waiting_for
        return True

    def study(self, now: float) -> bool:
        """The longer look, for what no hook tells. Returns whether it found anything."""
        slow, tail, before = self.slow, self.tail, dict(vars(self.slow))
        tail.catch_up()
        if tail.compacted_at:
            slow.compacted_at, slow.compacted_to_tokens = tail.compacted_at, tail.compacted_to_tokens
        slow.cache_expires_at = tail.cache_expires_at or slow.cache_expires_at
        slow.refused_at = tail.refused_at or slow.refused_at
        slow.limit_resets_at = tail.limit_resets_at or slow.limit_resets_at
        slow.note_suspension(bool(self.process and self.process.is_suspended()), now)
        note_turn_end(self.live, slow, tail.interrupted_at, now)
        note_agent_ends(self.live, slow, tail.path, now)
        return vars(slow) != before

    def review(self) -> None:
        """The rare look, at what changes with no event."""
        known, (given, window) = self.known, self._given
        layers = client_settings.settings_files(known.profile, known.project, given)
        if self._changed("settings", (known.pid, known.profile, [files.stamp(path) for path in layers])):
            self.slow.settings = client_settings.read_client_settings(
                known.profile, known.project, given, window
            )
        if self.registered and not known.transcript:
            self.registered = replace(known, transcript=find_transcript(known.profile, known.id))
            self._locate()

    def agents_left_running(self) -> list[str]:
        """At its end. They run on if that was a `/clear`."""
        over_at = self.slow.agents_over_at or {}
        running = self.live.agents.running(self.live.started_at - JITTER_S / 2)
        return [name for name, agent in running.items() if agent.alive_at > over_at.get(name, 0)]

    def has_left(self) -> bool:
        """By what it has said itself."""
        if not self.registered:
            return self.known.ended
        has_said_so = self.live.ended_at > self.known.since and self.live.ended_pid == self.pid
        return has_said_so or self.entry.session_id != self.known.id

    def has_died(self, now: float, surely: bool) -> bool:
        """Only `surely` tells its process from a zombie, or from a later one with the same number."""
        if self.process:
            return not (self.process.is_alive() if surely else self.process.is_there())
        return now - files.modified_at(self.mark) > QUIET_S

    def save(self) -> None:
        path = self._paths[2]
        content = codec.dumps(self.slow)
        if (content, files.stamp(path)) != self._saved:
            self.slow.save(path)
            self._saved = (content, files.stamp(path))
