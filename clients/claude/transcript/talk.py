"""The part of the reader that tells what was said and done: inputs, replies and tool calls."""

from ....cost.request import key_of
from ....state.codec import number, string
from ....system.jsonl import LineRef
from ... import records
from ...decoding import decoded, fields_in, text_in
from ...records import File, Input, Record, Reply, RunEnd, ToolEnd, ToolStart
from . import tools
from .inputs import NOTIFICATION, as_typed, kind_of_input, task_end
from .rows import Block, Message, Row, between, blocks_of, text_of

# What the client tells the model of its set-up, and how many of each kind still matter; 0 for all.
# Two snapshots are kept, since every second snapshot lacks the tools.
_SETUP_NOTES = {
    **dict.fromkeys(("prompt_snapshot", "output_style"), 2),
    **dict.fromkeys(("skill_listing", "agent_listing_delta", "deferred_tools_delta"), 0),
    **dict.fromkeys(("mcp_instructions_delta", "instructions", "nested_memory"), 0),
}
_IMAGE_BYTES = 1600 * records.BYTES_PER_TOKEN  # An image is charged by its area, up to about this.
_ABORTED = "API Error: Request was aborted"  # All that the first clients write for Esc.


class Talk:
    def __init__(self, file: File, is_detailed: bool) -> None:
        self._file, self._is_detailed = file, is_detailed
        self._open: dict[str, ToolStart] = {}
        self._launches: dict[str, str] = {}  # By open call: the prompt for its agent.
        self._inline: dict[str | None, tuple[str, str]] = {}  # By a side chain's row: its agent and its call.
        self._notified: set[int] = set()
        self._awaits_task = file.kind == "agent"
        self._has_boundary = False

    def add(self, row: Row, at: float, ref: LineRef | None, found: list[Record]) -> None:
        if row.type == "assistant" and row.message:
            self._add_reply(row, row.message, at, ref, found)
        elif row.type == "user":
            self._add_input(row, at, ref, found)
        elif row.attachment:
            kind, origin = row.attachment.type or "", row.attachment.origin
            if kind == "queued_command" and (text := text_of(row)).startswith(NOTIFICATION):
                self._add_notification(text, at, found)
            elif kind == "queued_command" and (not origin or origin.is_person):
                found.append(Input(at, "queued", as_typed(text_of(row)), row.uuid, ref=ref))
            elif kind in _SETUP_NOTES and ref:
                found.append(records.SetupNote(kind, ref, _SETUP_NOTES[kind]))
        elif row.type == "queue-operation" and self._is_detailed:
            self._add_notification(text_in(decoded(row.content)), at, found)
        elif row.subtype == "turn_duration" or row.prevent_continuation:
            found.append(RunEnd(at, "blocked" if row.prevent_continuation else "done"))
        elif row.subtype == "compact_boundary":
            self._has_boundary = True

    def add_inline(self, row: Row, at: float, ref: LineRef | None, into: records.OfAgent) -> None:
        """Client 1.0 names no agent. A chain of rows begins with the prompt that a tool call gave."""
        if not into.agent_id:
            into.agent_id, into.call_id = self._inline.get(row.parent_uuid, ("", ""))
            if row.type == "user" and not row.parent_uuid and row.uuid:
                calls = (name for name, prompt in self._launches.items() if prompt == text_of(row))
                into.agent_id, into.call_id = row.uuid[:8], next(calls, "")
                self._launches.pop(into.call_id, None)
            if into.agent_id:
                self._inline[row.uuid] = (into.agent_id, into.call_id)
        self.add(row, at, ref, into.records)

    def _add_notification(self, text: str, at: float, found: list[Record]) -> None:
        """A notification is written when it is queued, and again when it is delivered."""
        seen = hash(between(text, "task-notification"))
        if seen not in self._notified and (end := task_end(text, at)):
            self._notified.add(seen)
            found.append(end)

    def _add_reply(
        self, row: Row, message: Message, at: float, ref: LineRef | None, found: list[Record]
    ) -> None:
        if row.is_api_error_message:
            text, resets_at = text_of(row), number(fields_in(row.quota_limits).get("resetsAt"), 1e11)
            outcome = "interrupted" if text.startswith(_ABORTED) else "failed"
            found.append(RunEnd(at, outcome, text, row.uuid, resets_at or 0))
            return
        if message.model == "<synthetic>":
            return
        content, reason, before = message.content, message.stop_reason, len(found)
        has_text, goes_on, size = type(content) is str, reason in ("tool_use", "pause_turn"), 0
        for block in content if type(content) is list else ():
            if block.type == "tool_use" and block.id:
                goes_on = True
                self._add_start(block, at, ref, found)
            else:
                has_text = has_text or block.type == "text"
                size += len(block.text) + len(block.thinking) if ref else 0
        if text := text_of(row) if has_text and not self._is_detailed else "":
            found.insert(before, records.Words(at, row.uuid, text))
        if not goes_on and (reason or has_text):
            key = key_of(message.id or row.uuid or (self._file.session, at), message.usage)
            found.append(
                Reply(at, "done" if reason else "unsure", key, ref if has_text else None, size, text)
            )
        elif ref and (has_text or size or not reason):
            found.append(Reply(at, "goes_on" if reason else "unstated", 0, ref if has_text else None, size))

    def _add_start(self, block: Block, at: float, ref: LineRef | None, found: list[Record]) -> None:
        found.append(start := tools.tool_start(block, at, ref))
        self._open[start.id] = start
        if start.kind == "agent":
            self._launches[start.id] = string(fields_in(block.input).get("prompt"))
        elif start.kind == "message" and tools.is_farewell(block):
            found.append(records.TaskEnd(float("inf"), self._file.agent_id, "done"))

    def _add_input(self, row: Row, at: float, ref: LineRef | None, found: list[Record]) -> None:
        blocks, results = blocks_of(row), 0
        for block in blocks:
            if block.type == "tool_result":
                results += 1
                self._add_end(row, block, at, ref, found)
        if results and (results == len(blocks) or not self._awaits_task):  # A fork gets its task here.
            return
        text = text_of(row)
        kind = kind_of_input(row, text)
        if kind == "interrupt":
            found.append(RunEnd(at, "interrupted"))
            return
        if kind == "summary":
            found += [] if self._has_boundary else [records.Compaction(at)]  # Client 1.0 wrote none at first.
            self._has_boundary = False
        images = sum(block.type == "image" for block in blocks)
        size = len(text.encode(errors="replace")) + _IMAGE_BYTES * images
        given = Input(at, kind, as_typed(text), row.uuid, row.prompt_id or "", ref, size)
        if kind == "return":
            self._add_notification(text, at, found)
            head = text.partition("<result>")[0]
            given.text = between(head, "summary")
            given.returned_task, given.returned_call = between(head, "task-id"), between(head, "tool-use-id")
        self._awaits_task = self._awaits_task and kind == "note"
        found.append(given)

    def _add_end(self, row: Row, block: Block, at: float, ref: LineRef | None, found: list[Record]) -> None:
        name = block.tool_use_id or ""
        found.append(end := ToolEnd(at, name, self._open.pop(name, None), "done", "", ref))
        if self._launches:
            self._launches.pop(name, None)
        if block.is_error:
            tools.note_failure(end, block, row)
        if not self._is_detailed:
            if not end.start or (end.start.kind == "command" and "git" in end.start.subject):
                end.output = end.error or text_in(decoded(block.content))
        elif end.start:
            end.size = len(block.content)
            if end.size > _IMAGE_BYTES and b'"image"' in bytes(memoryview(block.content)[:120]):
                end.size = _IMAGE_BYTES
            if not block.is_error and (ended := tools.note_result(end, end.start, block, row)):
                found.append(ended)
