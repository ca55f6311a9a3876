"""The prompts and calls that hooks told of and no transcript has yet.

A reply reaches its transcript only when it has ended, and its first tools may be done by then.
"""

from contextlib import suppress

from ..config import paths
from ..state import files, journal
from ..state.journal import Event
from ..state.prompts import JITTER_S, OUTCOMES
from .book import Book
from .records import MAIN, Call, Stretch
from .thread import Thread

_TAIL_BYTES = 256 << 10
_NEVER_RECORDED_S = 5  # What a transcript that is this much further still lacks, it never will have.
_ENDS = {"PostToolUse": "done", "PostToolUseFailure": "failed"}


class Heard:
    def __init__(self, session_id: str) -> None:
        self._id = session_id
        self._offset: int | None = None
        self.stretches: dict[tuple[str, str], Stretch] = {}  # By agent and prompt.
        self.agent_types: dict[str, str] = {}
        self._calls: dict[str, Call] = {}

    def catch_up(self, cwd: str) -> None:
        size = files.size(paths.journal(self._id))
        if self._offset is None or self._offset > size:
            self._offset = max(0, size - _TAIL_BYTES)
        for events, offset in journal.steps(self._id, self._offset, _TAIL_BYTES):
            self._offset = offset
            for event in events:
                with suppress(TypeError):
                    self._add(event, cwd)

    def _stretch(self, event: Event) -> Stretch:
        key = (event.agent_id, "" if event.agent_id else event.prompt_id)
        stretch = self.stretches.setdefault(key, Stretch(event.agent_id, "other", event.t, event.t))
        stretch.at, stretch.last_at = min(stretch.at, event.t), max(stretch.last_at, event.t)
        stretch.prompt_id = key[1]
        return stretch

    def _add(self, event: Event, cwd: str) -> None:
        kind = event.event
        if event.agent_id and not event.agent_type:
            return  # A side call that poses as an agent.
        if event.agent_id:
            self.agent_types[event.agent_id] = event.agent_type
        if kind == "UserPromptSubmit" and not event.returned:
            stretch = self._stretch(event)
            stretch.opener, stretch.prompt = "person", stretch.prompt or event.text
        elif kind in OUTCOMES or kind in ("SubagentStart", "SubagentStop"):
            stretch = self._stretch(event)
            stretch.outcome = OUTCOMES.get(kind) or ("done" if kind == "SubagentStop" else "")
        elif event.call_id and (kind == "PreToolUse" or kind in _ENDS):
            stretch = self._stretch(event)
            if not (call := self._calls.get(event.call_id)):
                call = self._calls[event.call_id] = Call(event.call_id, event.tool, "", event.t, stretch, cwd)
                stretch.calls.append(call)
            call.subject, call.at = call.subject or event.text, min(call.at, event.t)
            if kind in _ENDS:
                call.status, call.ended_at = _ENDS[kind], event.t

    def unrecorded(self, book: Book, threads: dict[str, Thread]) -> list[Stretch]:
        """Forgets what the transcripts have caught up with, and returns the rest."""
        prompts = {stretch.prompt_id: stretch for stretch in threads[MAIN].stretches}
        for key, stretch in list(self.stretches.items()):
            thread = threads.get(stretch.agent_id)
            recorded_at = thread.last_at if thread else 0.0
            for call in stretch.calls:
                if call.id in book.calls or call.at < recorded_at - _NEVER_RECORDED_S:
                    del self._calls[call.id]
            stretch.calls = [call for call in stretch.calls if call.id in self._calls]
            stretch.commands = [call for call in stretch.calls if call.tool == "Bash"]
            recorded = prompts.get(stretch.prompt_id) if stretch.prompt_id else None
            if recorded and stretch.outcome == "interrupted" and not recorded.outcome:
                # Esc before any output leaves no row.
                recorded.outcome, recorded.last_at = "interrupted", max(recorded.last_at, stretch.last_at)
            if stretch.prompt_id in prompts or stretch.at < recorded_at + JITTER_S / 4:
                stretch.opener = "other"
            if recorded_at and not stretch.calls and stretch.opener == "other":
                del self.stretches[key]
        return list(self.stretches.values())
