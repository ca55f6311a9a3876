"""Follows the end of a transcript for the few facts that neither hooks nor the status line are given."""

from collections import deque

from ...clients.client import Reader
from ...clients.records import (
    EVENTS,
    Compaction,
    Cursor,
    File,
    Gauges,
    Input,
    Record,
    Reply,
    RunEnd,
    ToolEnd,
    ToolStart,
)
from ...cost.request import Request, cache_life_s
from ...state import files
from ...state.journal import TOOL_FAILURE, TURN_FAILURE, Event
from ...state.keeper_state import KeeperState
from ...system.jsonl import Rewritten
from ...text.clean import summary
from ..ref import SessionRef
from .last_reply import LastReply

# Only the latest of each fact counts, so whatever lies further back is skipped.
_FIRST_BYTES, _MAX_BYTES = 128 << 10, 2 << 20
_REPLY_BYTES = 8 << 20  # A reply, or what the client writes after it, can be longer than the first read.
_FAILURES = 30


class TranscriptEnd:
    def __init__(self) -> None:
        self.tokens: float | None = None  # Of the last request.
        self.last_call: tuple[str, str] | None = None  # The tool and its subject, if a reply ended in a call.
        self.last_request: Request | None = None
        self.interrupted_at = 0.0
        self.reply = LastReply()
        # For a client that runs no status line.
        self.gauges = Gauges(0, None, {})
        self.prompt: Input | None = None
        self.end: RunEnd | None = None  # Of that prompt's turn.
        self.failures = deque[Event](maxlen=_FAILURES)  # No hook of such a client tells of these.
        self._capabilities = frozenset[str]()
        self._path, self.cache_life_s = "", 300
        self._reader: Reader | None = None

    def has_grown(self) -> bool:
        return bool(self._reader and self._reader.has_changed())

    def catch_up(self, ref: SessionRef, keeper: KeeperState, first_bytes: int = _FIRST_BYTES) -> None:
        reader = self._reader if ref.transcript == self._path else None
        if not ref.transcript or (reader and not reader.has_changed()):
            return
        start = max(0, files.size(ref.transcript) - (_MAX_BYTES if reader else first_bytes))
        is_first = not reader or reader.cursor.offset < start
        if is_first or not reader:
            reader = ref.client.read(File("main", ref.transcript, ""), Cursor(start, None), EVENTS)
            self.reply = LastReply()
        self._path, self._reader, self._capabilities = ref.transcript, None, ref.client.capabilities
        try:
            for some in reader.records():
                for record in some:
                    self._add(record, keeper)
                    self.reply.add(record)
        except Rewritten:
            self.catch_up(ref, keeper)
            return
        if is_first and start and not self.reply.is_known and first_bytes < _REPLY_BYTES:
            self.catch_up(ref, keeper, 4 * first_bytes)
        else:
            self._reader = reader

    def _add(self, record: Record, keeper: KeeperState) -> None:
        self.end = record if isinstance(record, RunEnd) and not (self.end and self.prompt) else self.end
        match record:
            case Request():
                self.tokens = record.context_tokens or self.tokens
                self.last_request = record if record.context_tokens else self.last_request
                self.cache_life_s = cache_life_s(record.figures, self.cache_life_s)
                if "cache" in self._capabilities and any(record.figures[3:6]):
                    keeper.cache_expires_at = record.at + self.cache_life_s
            case Gauges():
                self.gauges = Gauges(
                    record.at, record.window or self.gauges.window, record.limits or self.gauges.limits
                )
            case Input(kind="person"):
                self.prompt, self.end = record, None
            case Reply():
                self.last_call = None
            case ToolEnd() if "shared" in self._capabilities:  # It may write a call only once that has ended.
                self.last_call = None
                if record.status == "failed":
                    self._add_failure(record)
            case ToolStart():
                self.last_call = (record.tool, summary(record.subject))
            case Compaction():
                keeper.compacted_at, keeper.compacted_to_tokens = record.at, record.tokens_after
            case RunEnd(outcome="interrupted"):
                self.interrupted_at = record.at
            case RunEnd(outcome="blocked"):
                keeper.refused_at = record.at
            case RunEnd(outcome="failed"):
                keeper.limit_resets_at = record.resets_at or keeper.limit_resets_at
                if "shared" in self._capabilities:
                    self.failures.append(Event(t=record.at, event=TURN_FAILURE, cause=record.error))
            case _:
                pass

    def _add_failure(self, end: ToolEnd) -> None:
        tool, cause = summary(end.start.tool if end.start else ""), end.error
        self.failures.append(Event(t=end.at, event=TOOL_FAILURE, tool=tool, call_id=end.id, cause=cause))
