"""Follows one transcript, the conversation's or an agent's, and cuts it into stretches."""

import sys

from msgspec import Raw

from ..sources.transcripts.lines import Lines, Ref
from ..sources.transcripts.rows import (
    Message,
    Row,
    Usage,
    between,
    blocks_of,
    decoded,
    parse_row,
    text_in,
    text_of,
    time_of,
)
from ..sources.transcripts.tools import KEPT_CHARACTERS
from ..state.codec import number, string, table
from .book import Book, Key, request_key
from .calls import end_call, start_call
from .prompts import as_typed, opener_of
from .records import Call, Compaction, Stretch
from .requests import context_tokens

_GOES_ON = (None, "tool_use", "pause_turn")


class Thread:
    def __init__(self, path: str, agent_id: str, book: Book) -> None:
        self.lines, self.agent_id, self.book = Lines(path), agent_id, book
        self.stretches: list[Stretch] = []
        self.compactions: list[Compaction] = []
        self.cwd = self.model_id = ""
        self.last_at = 0.0
        # Of the last reply.
        self.tokens: int | None = None
        self.output_tokens = 0
        self.tokens_at = 0.0
        self._charged: object = None
        self._streaming: Key | None = None
        self._in_parents_copy = False
        self._prompt_rows: set[str] = set()

    def catch_up(self) -> bool:
        """Returns whether anything is new. Raises Rewritten."""
        if not self.lines.has_changed():
            return False
        for ref, line in self.lines.new():
            row = parse_row(line)
            if row is None:
                self.lines.skipped += 1
                continue
            at = time_of(row.timestamp, self.last_at)
            if row.cwd and row.cwd != self.cwd:
                self.cwd = sys.intern(row.cwd)
            self.add(row, at, ref)
        return True

    def add(self, row: Row, at: float, ref: Ref) -> None:
        kind = row.type
        if kind == "assistant" and row.message:
            if not self._in_parents_copy:
                self._add_reply(row, row.message, at, ref)
        elif kind == "user":
            self._streaming, self._in_parents_copy = None, False
            if self.agent_id or not row.is_sidechain:
                self._add_input(row, at, ref)
        elif kind == "attachment" and row.attachment and row.attachment.type == "queued_command":
            self._add_queued(row, at, ref)
        elif kind == "queue-operation":
            self.book.notice(text_in(decoded(row.content)), at)
        elif kind == "system":
            self._add_system(row, at)
        elif kind == "fork-context-ref":
            self._in_parents_copy = True  # A fork begins with the reply that started it.

    def _open(self, opener: str, at: float) -> Stretch:
        stretch = Stretch(
            self.agent_id, opener, at, at, tokens_before=self.tokens if self.compactions else self.tokens or 0
        )
        self.stretches.append(stretch)
        self.last_at = max(self.last_at, at)
        return stretch

    def _present(self, at: float) -> Stretch:
        stretch = self.stretches[-1] if self.stretches else self._open("other", at)
        if at > stretch.last_at:
            stretch.last_at = self.last_at = at
        return stretch

    def _add_reply(self, row: Row, message: Message, at: float, ref: Ref) -> None:
        stretch, usage = self._present(at), message.usage
        is_own = bool(self.agent_id) or not row.is_sidechain
        if row.is_api_error_message:
            stretch.outcome, stretch.error = "failed", text_of(row)[:KEPT_CHARACTERS]
            return
        if message.model == "<synthetic>":
            return
        # Each block of a reply is a line of its own, with the same usage.
        if usage and (usage, message.id or ref, is_own) != self._charged:
            self._charged = (usage, message.id or ref, is_own)
            self._charge(request_key(message.id or row.uuid or str(ref), usage), message, usage, stretch)
            if is_own and (tokens := context_tokens(usage)):
                self.model_id, self.output_tokens = message.model or "", usage.output_tokens or 0
                self.tokens, self.tokens_at, stretch.tokens_after = tokens, at, tokens
        if not is_own:
            return
        stretch.outcome = "" if message.stop_reason in _GOES_ON else "done"
        if isinstance(message.content, str):
            stretch.said.append(ref)
            return
        for block in message.content or ():
            if block.type == "tool_use":
                start_call(self.book, block, at, stretch, self.cwd, ref)
                stretch.outcome = ""
            elif block.type == "text" and (not stretch.said or stretch.said[-1] is not ref):
                stretch.said.append(ref)

    def _charge(self, key: Key, message: Message, usage: Usage, stretch: Stretch) -> None:
        if self._streaming and self._streaming[0] == key[0] and self._streaming != key:
            self.book.rekey(self._streaming, key)
        self._streaming = key if message.stop_reason is None else None
        if key[1] or usage.output_tokens:  # What a compaction kept has no usage.
            self.book.charge(key, message.model or "", usage, stretch)

    def _add_input(self, row: Row, at: float, ref: Ref) -> None:
        results = [block for block in blocks_of(row) if block.type == "tool_result"]
        for block in results:
            if call := end_call(self.book, block, row, at, ref):
                self._present(at)
                self.took_result(call, block.content)
        if results and (self.stretches or len(results) == len(blocks_of(row))):  # A fork gets its task here.
            return
        text = text_of(row)
        opener = opener_of(row, text)
        if opener == "interrupt":
            self._present(at).outcome = "interrupted"
        elif opener and row.uuid not in self._prompt_rows:
            self._prompt_rows.add(row.uuid or str(ref))
            stretch = self._open(opener, at)
            stretch.prompt_ref, stretch.prompt_id = ref, row.prompt_id or ""
            if opener == "return":
                self.book.notice(text, at)
                head = text.partition("<result>")[0]
                stretch.returned_task = between(head, "task-id")
                stretch.returned_call = between(head, "tool-use-id")
                text = between(head, "summary")
            stretch.prompt = as_typed(text)[:KEPT_CHARACTERS]

    def took_result(self, call: Call, content: Raw) -> None:
        """For a thread that weighs what fills its context."""

    def _add_queued(self, row: Row, at: float, ref: Ref) -> None:
        text, origin = text_of(row), row.attachment and row.attachment.origin
        if text.startswith("<task-notification>"):
            self.book.notice(text, at)
        elif not origin or origin.kind == "human":
            self._present(at).queued.append(ref)

    def _add_system(self, row: Row, at: float) -> None:
        if row.subtype == "turn_duration" and self.stretches:
            self.stretches[-1].outcome = self.stretches[-1].outcome or "done"
        elif row.subtype == "compact_boundary":
            facts = table(decoded(row.compact_metadata))
            before, after = number(facts.get("preTokens")), number(facts.get("postTokens"))
            self.compactions.append(Compaction(at, string(facts.get("trigger")), before, after))
            if self.stretches and not self.stretches[-1].outcome:
                self.stretches[-1].compactions += 1
            self.tokens = None  # What the next turn adds has nothing sure to start from.
