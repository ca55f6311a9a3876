"""The one reader of Gemini CLI's chats. A message is written again each time that it grows."""

import hashlib
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Raw, Struct, field

from ...cost.request import AGENTS, COPY, Request, key_of, size_flags
from ...state import files
from ...state.codec import items, string, table
from ...system.json_files import read_object
from ...system.jsonl import LineRef
from ..decoding import Count, decoded, fields_in, parse_as, text_in, time_of
from ..line_reader import UNKNOWN_SHAPE, LineReader
from ..records import (
    EVENTS,
    KEPT_CHARACTERS,
    Cursor,
    File,
    Input,
    Place,
    Record,
    Reply,
    Title,
    ToolEnd,
    ToolKind,
    ToolStart,
    Words,
)

_MAX_DOCUMENT_BYTES = 256 << 20
_SUBJECTS = ("command", "file_path", "absolute_path", "pattern", "query", "prompt", "dir_path", "path")
_STATUSES = {"success": "done", "error": "failed", "cancelled": "denied"}
_NOTES = ("<session_context>", "<state_snapshot>")


class _Tokens(Struct, gc=False):
    input: Count  # With the cached ones.
    output: Count  # Without the thoughts.
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0  # What the server's own tools added to the prompt.


class _Call(Struct, gc=False):
    id: str = ""
    name: str = ""
    status: str = ""
    timestamp: datetime | None = None
    args: Raw = Raw(b"{}")
    result: Raw = Raw(b"[]")


class _Row(Struct, rename="camel", gc=False):
    """A message, the chat's heading, or a change to the heading. An old chat is all one heading."""

    id: str = ""
    type: str = ""
    timestamp: datetime | None = None
    content: Raw = Raw(b"[]")
    display_content: Raw = Raw(b"[]")
    model: str | None = None
    tokens: _Tokens | None = None
    tool_calls: list[_Call] | None = None
    session_id: str = ""
    start_time: datetime | None = None
    summary: str | None = None
    messages: list[Raw] = []
    change: "_Row | None" = field(default=None, name="$set")


class _State(Struct, omit_defaults=True):
    is_known: bool = False  # The file has begun with a heading.
    started_at: float = 0.0


_ROW = msgspec.json.Decoder(_Row, strict=False)


def session_in(path: str) -> str:
    named = re.search(rb'"sessionId": *"([\w-]+)"', LineRef(path, 0, 4096).read())
    return named[1].decode() if named else os.path.splitext(os.path.basename(path))[0]


@lru_cache(1024)
def _project_of(folder: Path) -> str:
    """An old project's folder is named by a hash, which only a project that is still listed can match."""
    with suppress(OSError):
        return (folder / ".project_root").read_text("utf-8-sig", "replace").strip()
    listed = table((read_object(f"{folder.parent.parent}/projects.json") or {}).get("projects"))
    hashes = {hashlib.sha256(os.fsencode(each)).hexdigest(): each for each in listed}
    return hashes.get(folder.name, "")


class ChatReader(LineReader):
    def __init__(self, file: File, cursor: Cursor, depth: int, kinds: Mapping[str, ToolKind]) -> None:
        super().__init__(file, cursor, depth)
        self._state, self._kinds = msgspec.json.decode(cursor.state, type=_State), kinds
        self._open: dict[str, ToolStart] = {}

    def records(self, most_bytes: float = math.inf) -> Iterator[list[Record]]:
        for batch in self._document() if self._file.path.endswith(".json") else self._batches(most_bytes):
            found: list[Record] = []
            for line in batch:
                self._add_line(line, found)
            yield found
        if (
            not self._state.is_known
            and files.size(self._file.path)
            and (self.written_at or self.cursor.offset)
        ):
            self.problem = self.problem or UNKNOWN_SHAPE
        self.cursor.state = msgspec.json.encode(self._state)

    def _document(self) -> Iterator[list[bytes]]:
        path, self.cursor.skipped = self._file.path, 0
        try:
            if files.size(path) > _MAX_DOCUMENT_BYTES:
                raise OSError(0, f"it is larger than {_MAX_DOCUMENT_BYTES >> 20} MB")
            self.written_at = files.modified_at(path)
            yield [files.read(path)]
        except OSError as error:
            self.problem = error.strerror or str(error)

    def _add_line(self, line: bytes, found: list[Record]) -> None:
        if line.startswith(b'{"$patch"'):  # It repeats the content of earlier messages.
            return
        if not (row := parse_as(_ROW, line)):
            self.cursor.skipped += 1
            return
        row = row.change or row
        if row.session_id and row.start_time and not self._state.started_at:
            self._state = _State(True, time_of(row.start_time, 0))
        if row.session_id and row.start_time:
            self.first_at = self.last_at = self._state.started_at
            folder = Path(self._file.path).parents[1 + (self._file.kind == "agent")]
            found.append(Place(_project_of(folder), row.session_id, "", "", self.first_at))
        if row.summary and self._file.kind == "main":
            found.append(Title(row.summary))
        for message in row.messages:
            self._add_line(bytes(message), found)
        if row.id and row.type in ("user", "gemini") and self._state.is_known:
            self._add_message(row, time_of(row.timestamp, self.last_at or self._state.started_at), found)

    def _add_message(self, row: _Row, at: float, found: list[Record]) -> None:
        is_copy = at < self._state.started_at - 1  # From the session that this one was made of.
        self.first_at, self.last_at = self.first_at or at, max(self.last_at, at)
        if row.tokens and (request := self._request(row, row.tokens, at)):
            request.rank += COPY * is_copy
            found.append(request)
        if self._depth < EVENTS or is_copy:
            return
        name = f"{row.id} {at}"
        text = text_in(decoded(row.display_content)) or text_in(decoded(row.content))
        if row.type == "user":
            found += [Input(at, "person", text, name)] * bool(text and not text.startswith(_NOTES))
            return
        found += [Words(at, name, text)] * bool(text)
        if text and not row.tool_calls:  # Its calls may yet be added.
            found.append(Reply(at, "unsure", key_of("answer", name), text=text))
        for call in row.tool_calls or ():
            self._add_call(call, at, found)

    def _request(self, row: _Row, tokens: _Tokens, at: float) -> Request | None:
        prompt, output = (
            (tokens.input or 0) + (tokens.tool or 0),
            (tokens.output or 0) + (tokens.thoughts or 0),
        )
        if not prompt + output:
            return None
        read, model = min(prompt, tokens.cached or 0), row.model or ""
        figures, rank = (1, prompt - read, output, read, 0, 0, 0, 0, 0), AGENTS * (self._file.kind == "agent")
        return Request(key_of(row.id, at), at, rank, 0, figures, model, size_flags(model, prompt), prompt)

    def _add_call(self, call: _Call, at: float, found: list[Record]) -> None:
        if not (start := self._open.get(call.id)):
            given = fields_in(call.args)
            subject = next((string(given[key]) for key in _SUBJECTS if key in given), "")[:KEPT_CHARACTERS]
            kind = self._kinds.get(call.name, "other")
            found.append(start := ToolStart(at, call.id, call.name or "?", kind, subject))
            self._open[call.id] = start
        if status := _STATUSES.get(call.status):
            told = (table(table(each).get("functionResponse")) for each in items(decoded(call.result)))
            response = table(next(told, table(None)).get("response"))
            output = re.sub(
                r"</?untrusted_context>\n?|^Output: |\nProcess Group PGID: \d+",
                "",
                string(response.get("output")),
                flags=re.M,
            )
            end = ToolEnd(time_of(call.timestamp, at), call.id, start, status, string(response.get("error")))
            if start.kind == "command" and (code := re.search(r"\nExit Code: ([1-9]\d{0,3})\s*$", output)):
                end.status, end.error = "failed", f"Exit code {code[1]}\n{output[: code.start()]}"
            end.output = output if start.kind == "command" else ""
            found.append(end)
            del self._open[call.id]
