"""Reads a transcript for what was asked and done: short, redacted summaries, and never a file's content."""

import os
import re
from functools import lru_cache

import msgspec
from msgspec import Struct

from ..model.prompts import as_typed, opener_of
from ..sources.agent_files import meta_path, read_meta
from ..sources.transcripts.rows import Block, Row, blocks_of, decoded, text_in, text_of
from ..sources.transcripts.tools import EDIT_TOOLS, failure_of, given_to, subject_of
from ..text.clean import summary
from .records import MAIN, VERSION, Event, Events, Kind, encode, key_of
from .scan import Batch, Scan, Task, agent_of, time_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "NotebookRead"), "read"),
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
}
_HERE_DOCUMENT = re.compile(r"""(?s)((?<!<)<<-? *['"\\]?(\w+)[^\n]*)\n.*?(?:^\s*\2$|\Z)""", re.MULTILINE)
_TELLS_OF_FAILURE = re.compile(
    r"error|fail|exception|fatal|panic|cannot|can't|not found|no such|denied|refused|invalid|time[d ]*out",
    re.IGNORECASE,
)
_summary = lru_cache(4096)(summary)


def kind_of(tool: str) -> Kind:
    return _KINDS.get(tool, "other")


def without_content(command: str) -> str:
    """A command without the bodies of its here-documents."""
    return _HERE_DOCUMENT.sub(r"\1", command) if "<<" in command else command


def gist_of(error: str) -> str:
    """Its first line, and of the output only what tells of a failure: the rest can be a file's content."""
    first, *rest = error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").split("\n")
    if not first.startswith(("Exit code", "Error: Exit code")):
        return first
    lines = [line.strip() for line in rest[-200:] if line.strip()]
    telling = [line for line in lines if _TELLS_OF_FAILURE.search(line)][-2:]
    return " ".join([first, *(telling or [line for line in lines[-1:] if "=" not in line])])


class _Carry(Struct):
    last_at: float = 0.0


class _EventScan(Scan):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._agent, self._events = self.agent_type(), dict[int, Event]()

    def _add(
        self,
        key: int,
        at: float,
        kind: Kind,
        row: Row,
        tool: str = "",
        text: str = "",
        call: int | None = None,
    ) -> None:
        text = (
            _summary(text[:5000], 400 if kind in ("read", "edit") else 200)
            if text and at >= self.task.detail_from
            else ""
        )
        self._events.setdefault(key, (key, at, kind, tool, agent_of(row, self._agent), text, None, call))

    def read(self) -> Batch:
        task, file = self.task, self.task.file
        carry, is_first = msgspec.json.decode(task.carry, type=_Carry), not task.offset
        for row in self.rows((b"attachment", b"progress", b"api-request")):
            at = carry.last_at = time_of(row, carry.last_at)
            if is_first and at and file.kind == "agent":
                is_first, told = False, read_meta(meta_path(file.path)).description
                self._add(
                    key_of(file.session, os.path.basename(file.path)),
                    at,
                    "agent",
                    row,
                    text=f"{self._agent} agent: {told}".removesuffix(": "),
                )
            elif is_first and at and agent_of(row, self._agent) == "teammate":
                is_first = False
                self._add(
                    key_of(file.session, "teammate"), at, "agent", row, text=f"teammate: {row.agent_name}"
                )
            if row.type == "assistant":
                self._add_reply(row, at)
            elif row.type == "user":
                self._add_input(row, at)
            elif row.attachment and row.attachment.type == "queued_command" and not row.is_sidechain:
                origin, text = row.attachment.origin, text_of(row)
                if (not origin or origin.kind == "human") and not text.startswith("<task-notification>"):
                    self._add(key_of(row.uuid or (file.session, at)), at, "prompt", row, text=text)
        self.batch.records, task.carry = (
            [Events(VERSION, file.session, "", list(self._events.values()))],
            encode(carry),
        )
        return self.batch

    def _add_reply(self, row: Row, at: float) -> None:
        name = row.uuid or (self.task.file.session, at)
        if row.is_api_error_message:
            self._add(key_of(name), at, "failure", row, "API", text_of(row))
        for block in blocks_of(row):
            if block.type == "tool_use" and block.id:
                tool = _summary(block.name or "?", 80)
                self._add(
                    call_key(self.task.file.session, block.id),
                    at,
                    kind_of(tool),
                    row,
                    tool,
                    without_content(subject_of(given_to(block))),
                )
        if row.message and row.message.stop_reason == "end_turn":
            self._add(key_of(row.message.id or name, row.message.usage), at, "answer", row)

    def _add_input(self, row: Row, at: float) -> None:
        results = [block for block in blocks_of(row) if block.type == "tool_result"]
        for block in results:
            self._end_call(row, block, at)
        if (
            not results
            and agent_of(row, self._agent) == MAIN
            and opener_of(row, text := text_of(row)) == "person"
        ):
            self._add(
                key_of(row.uuid or (self.task.file.session, at)), at, "prompt", row, text=as_typed(text)
            )

    def _end_call(self, row: Row, block: Block, at: float) -> None:
        key = call_key(self.task.file.session, block.tool_use_id or "")
        if call := self._events.get(key):
            self._events[key] = (*call[:6], max(0, at - call[1]), None)
        else:
            self.batch.ends.append((at, key, False))
        if block.is_error and failure_of(row, text := text_in(decoded(block.content))) == "failed":
            self._add(key_of("failure", key), at, "failure", row, text=gist_of(text), call=key)


def call_key(session: str, call_id: str) -> int:
    """A fork copies a call under the same id. A gateway's short ids mean something only in their session."""
    return key_of(call_id) if len(call_id) >= 16 else key_of(session, call_id)


def scan_events(task: Task) -> Batch:
    return _EventScan(task).read()
