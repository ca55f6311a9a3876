"""The one reader of OpenCode's sessions. Rows change in place, so a session is always read whole."""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct, field

from ...cost.request import AGENTS, BILLIONTHS, COPY, SELF_PRICED, Request, key_of, size_flags
from ...state.codec import Json, number, string, table
from ..decoding import Count, fields_in, parse_as
from ..line_reader import UNKNOWN_SHAPE
from ..records import (
    EVENTS,
    KEPT_CHARACTERS,
    Cursor,
    File,
    Input,
    Place,
    Record,
    Reply,
    RunEnd,
    Title,
    ToolEnd,
    ToolKind,
    ToolStart,
    Words,
)
from .database import opened, problem_of, sessions_in

_SUBJECTS = ("command", "filePath", "pattern", "url", "query", "description", "path")
_Moment = Annotated[float, Meta(gt=0, lt=1e14)]  # In milliseconds.


class _Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct, gc=False):
    input: Count  # Without the cached ones.
    output: Count
    reasoning: Count = 0
    total: Count = None
    cache: _Cache = field(default_factory=_Cache)


class _Times(Struct, gc=False):
    created: _Moment
    completed: _Moment | None = None


class _Message(Struct, gc=False):
    role: str
    time: _Times
    tokens: _Tokens | None = None
    cost: Annotated[float, Meta(ge=0, le=1000)] | None = None
    model: str = field(default="", name="modelID")
    provider: str = field(default="", name="providerID")
    finish: str | None = None
    error: Raw = Raw(b"{}")


_MESSAGE = msgspec.json.Decoder(_Message, strict=False)


def _request(message: _Message, tokens: _Tokens, agent_id: str, is_copy: bool) -> Request | None:
    given, read, written = tokens.input or 0, tokens.cache.read or 0, tokens.cache.write or 0
    prompt, output, reasoning = given + read + written, tokens.output or 0, tokens.reasoning or 0
    # Early clients left the reasoning in the output where the provider does, and wrote no total.
    is_within = tokens.total == prompt + output if tokens.total else message.provider in ("openai", "azure")
    output += 0 if is_within and reasoning <= output else reasoning
    if not prompt + output:
        return None
    own_price = round((message.cost or 0) * BILLIONTHS)
    figures = (1, given, output, read, written, 0, 0, own_price, 0)
    flags = size_flags(message.model, prompt) + SELF_PRICED * bool(own_price)
    # A fork's copy has a new id, and the time of the original.
    key, rank = (
        key_of((message.time.created, message.model, agent_id), prompt),
        AGENTS * bool(agent_id) + COPY * is_copy,
    )
    return Request(key, message.time.created / 1000, rank, 0, figures, message.model, flags, prompt)


class SessionReader:
    def __init__(self, file: File, cursor: Cursor, depth: int, kinds: Mapping[str, ToolKind]) -> None:
        self.cursor, self._file, self._depth, self._kinds = cursor, file, depth, kinds
        self.first_at = self.last_at = 0.0
        self.problem, self.written_at = "", file.written_at
        self._is_read = False

    def has_changed(self) -> bool:
        return not self._is_read

    def is_cut(self) -> bool:
        return False

    def records(self, most_bytes: float = math.inf) -> Iterator[list[Record]]:
        name = self._file.agent_id or self._file.session or self._file.path.rpartition("#")[2]
        path = self._file.path.removesuffix(f"#{name}")
        self._is_read, self.cursor.skipped, found = True, 0, list[Record]()
        try:
            if path == self._file.path:  # Its sessions could not be listed.
                sessions_in(path)
            else:
                found = self._read(path, name)
        except sqlite3.Error as error:
            self.problem = problem_of(path, error)
        yield found

    def _read(self, path: str, name: str) -> list[Record]:
        with opened(path) as db:
            heading = db.execute(
                "SELECT directory, title, time_created FROM session WHERE id = ?", [name]
            ).fetchone()
            asked = (
                "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
            )
            messages, parts = db.execute(asked, [name]).fetchall(), defaultdict[str, list[bytes]](list)
            asked = "SELECT message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
            for owner, data in db.execute(asked, [name]) if self._depth >= EVENTS else ():
                parts[owner].append(data)
            if not messages and _has_newer_rows(db, name):
                self.problem = UNKNOWN_SHAPE
        if not heading:
            return []
        self.first_at = self.last_at = (number(heading[2], 1e14) or 0) / 1000
        found: list[Record] = [Place(string(heading[0]), name, "", "", self.first_at)]
        found += [Title(string(heading[1]))] * (self._file.kind == "main")
        for message_id, data in messages:
            if message := parse_as(_MESSAGE, data or b"?"):
                self._add_message(message_id, message, parts[message_id], found)
            else:
                self.cursor.skipped += 1
        return found

    def _add_message(self, name: str, message: _Message, parts: list[bytes], found: list[Record]) -> None:
        at, ended_at = message.time.created / 1000, (message.time.completed or 0) / 1000
        is_copy, self.last_at = at < self.first_at - 0.001, max(self.last_at, at, ended_at)
        if message.tokens and (request := _request(message, message.tokens, self._file.agent_id, is_copy)):
            found.append(request)
        if (
            is_copy
            or self._depth < EVENTS
            or (message.role == "assistant" and not (ended_at or message.finish))
        ):
            return
        ended_at = ended_at or at
        every = list(map(fields_in, parts))
        said = (each for each in every if each.get("type") == "text" and not each.get("synthetic"))
        text = "\n".join(filter(None, (string(each.get("text")) for each in said)))
        if message.role == "user":
            found += [Input(at, "person", text, name)] * bool(text)
            return
        found += [Words(at, name, text)] * bool(text)
        for part in (each for each in every if each.get("type") == "tool"):
            self._add_call(part, at, found)
        error = fields_in(message.error)
        if error.get("name") == "MessageAbortedError":
            found.append(RunEnd(ended_at, "interrupted"))
        elif error:
            cause = string(table(error.get("data")).get("message")) or string(error.get("name"))
            found.append(RunEnd(ended_at, "failed", cause, name))
        elif message.finish != "tool-calls":
            found.append(Reply(ended_at, "done", key_of("answer", name), text=text))

    def _add_call(self, part: Json, at: float, found: list[Record]) -> None:
        state, tool = table(part.get("state")), string(part.get("tool")) or "?"
        given, times = table(state.get("input")), table(state.get("time"))
        began_at, ended_at = ((number(times.get(key), 1e14) or at * 1000) / 1000 for key in ("start", "end"))
        patched = re.search(r"(?m)^\*\*\* \w+ File: (.+)", string(given.get("patchText")))
        subject = next(
            (string(given[key]) for key in _SUBJECTS if key in given), patched[1] if patched else ""
        )
        kind = self._kinds.get(tool, "other")
        start = ToolStart(began_at, string(part.get("callID")), tool, kind, subject[:KEPT_CHARACTERS])
        end = ToolEnd(ended_at, start.id, start, error=string(state.get("error")))
        end.output = string(state.get("output")) if kind == "command" else ""
        if code := number(table(state.get("metadata")).get("exit")):
            end.error = f"Exit code {code:.0f}\n{end.output}"
        is_refused = end.error.startswith(("The user rejected", "The user has specified a rule"))
        end.status = (
            "denied"
            if is_refused
            else "stopped"
            if "aborted" in end.error[:30]
            else "failed"
            if end.error
            else "done"
        )
        found += [start, end]


def _has_newer_rows(db: sqlite3.Connection, name: str) -> bool:
    """OpenCode has a second table of messages, which it does not fill yet."""
    has_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'session_message'").fetchone()
    asked = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant'"
    return bool(has_table and db.execute(asked, [name]).fetchone())
