"""The one reader of Claude Code's transcripts. It turns rows into records."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import compress, repeat

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ....config.model_names import public_id
from ....cost.request import AGENTS, COPY, RANKS, key_of
from ....state.codec import number, string
from ....system.jsonl import LineRef
from ...decoding import fields_in, shaped, time_of
from ...line_reader import LineReader
from ...records import (
    DETAIL,
    EVENTS,
    Compaction,
    Cursor,
    File,
    Handover,
    OfAgent,
    Origin,
    Place,
    Record,
    Title,
    Total,
)
from .parsing import AnyRow, Parser, is_wanted
from .rows import Row, Usage
from .usage import Stream, request_of, steps_of

_HASH_BITS = 2**29 - RANKS
_HAS_SUMMARY_TITLES = r"(1\.\d+|2\.0)\.|2\.1\.([1-3]?\d|4[0-2])$"


class _Progress(Struct, rename="camel"):
    type: str = ""
    agent_id: str = ""
    message: Row | None = None


_progress = msgspec.json.Decoder(_Progress, strict=False)


class TranscriptReader(LineReader):
    def __init__(self, file: File, cursor: Cursor, depth: int) -> None:
        super().__init__(file, cursor, depth)
        self._stream = msgspec.json.decode(cursor.state, type=Stream)
        self._parser = Parser(DETAIL if file.kind == "compactions" else depth, cursor)
        self.last_at = self._stream.last_at
        self._stamp: datetime | None = None  # Of the last row that had one.
        self._place = Place("", "", "", "", 0)
        self._origin = ""
        self._last_reply: tuple[str | None, Usage | None] = (None, None)
        self._may_have_summary = False
        self._talk = None
        if depth >= EVENTS and file.kind != "compactions":
            from .talk import Talk

            self._talk = Talk(file, depth >= DETAIL)

    def records(self, most_bytes: float = math.inf) -> Iterator[list[Record]]:
        start = self._lines.offset
        for batch in self._batches(most_bytes):
            refs = repeat(None)
            if self._depth >= DETAIL:
                batch = list(batch)
                refs = compress(self._refs(batch), map(is_wanted, batch))
            yield self._add_rows(self._parser.rows(batch), refs)
        if self._may_have_summary and self._lines.offset < start + most_bytes:
            from .old_titles import summary_title

            self._may_have_summary = False
            yield [Title(title)] if (title := summary_title(self._file.path)) else []
        self.last_at = self._stream.last_at = time_of(self._stamp, self.last_at)
        self.cursor.state = msgspec.json.encode(self._stream)

    def _at(self) -> float:
        return time_of(self._stamp, self._stream.last_at or self._file.written_at)

    def _add_rows(self, rows: list[AnyRow], refs: Iterable[LineRef | None]) -> list[Record]:
        """Every row of the whole history passes through here, so the usual ones take the fewest steps."""
        stream, talk, is_main = self._stream, self._talk, self._file.kind == "main"
        rank, earlier = AGENTS if self._file.kind == "agent" else 0, stream.last_at or self._file.written_at
        place, stamp = self._place, self._stamp
        found: list[Record] = []
        last_name, last_usage = self._last_reply
        for row, ref in zip(rows, refs, strict=False):
            if row.timestamp is not None:
                stamp = self._stamp = row.timestamp
                has_moved = type(row) is Row and row.cwd and row.cwd != place.cwd
                if has_moved or not place.cwd or (row.team_name and not place.team):
                    place = self._note_place(row, found)
            kind, at = row.type, 0.0
            if is_main and row.is_sidechain:
                self._add_inline(row, ref, found)
                continue
            if kind == "assistant":
                if stream.in_parents_copy or (message := row.message) is None:
                    continue
                # Each block of a reply is a line of its own, with the same usage.
                name, usage = message.id or row.uuid, message.usage
                if usage is not None and (name != last_name or usage != last_usage):
                    last_name, last_usage, at = name, usage, time_of(stamp, earlier)
                    self._add_request(row, usage, at, stream, rank, found)
            elif kind == "user":
                if stream.streaming or stream.in_parents_copy:
                    stream.streaming, stream.in_parents_copy = 0, False
                if ref:  # In client 1.0, only these rows show that they are copies.
                    self._note_origin(row.session_id, found)
            elif kind == "fork-context-ref":
                stream.in_parents_copy = True
            elif type(row) is Row:
                self._add_other(row, found)
            if talk and type(row) is Row:
                talk.add(row, at or time_of(stamp, earlier), ref, found)
        self._last_reply = last_name, last_usage
        return found

    def _note_place(self, row: AnyRow, found: list[Record]) -> Place:
        place, team, name = self._place, self._place.team, self._place.name
        self.first_at = self.first_at or time_of(row.timestamp, 0)
        if row.team_name and not team and row.agent_name != "team-lead" and not row.is_sidechain:
            team, name = row.team_name, row.agent_name or ""
        if team != place.team or (row.cwd and row.cwd != place.cwd):
            self._place = Place(row.cwd or place.cwd, row.session_id or "", team, name, self._at())
            found.append(self._place)
        if isinstance(row, Row) and not place.cwd and self._file.kind == "main" and self._file.session:
            self._may_have_summary |= bool(re.match(_HAS_SUMMARY_TITLES, row.version or ""))
        return self._place

    def _note_origin(self, session: str | None, found: list[Record]) -> None:
        if session and session not in (self._origin, self._file.session):
            self._origin = session
            found.append(Origin(session))

    def _add_request(
        self, row: AnyRow, usage: Usage, at: float, stream: Stream, rank: int, found: list[Record]
    ) -> None:
        message = row.message
        if message is None or row.is_api_error_message or message.model == "<synthetic>":
            return
        session = self._file.session
        name = message.id or row.uuid or f"{key_of(session)} {at}"
        request = stream.request(name, usage, message.model or "", at, bool(message.stop_reason))
        origin = row.first_session_id or row.session_id
        if origin == session or not origin:
            origin = ""
        elif request:
            self._note_origin(origin, found)
            request.origin, rank = origin, rank | COPY  # Or a request after a `/clear`, with no other copy.
        else:
            found.append(Origin(origin, is_parent=True))
        if request is not None:
            if row.request_id:
                rank += xxh3_64_intdigest(row.request_id.encode()) & _HASH_BITS | RANKS
            request.rank, request.branch = rank, row.git_branch
            found.append(request)
            if usage.iterations:
                found += steps_of(request, usage)

    def _add_inline(
        self, row: AnyRow, ref: LineRef | None, found: list[Record], agent_id: str = "", call_id: str = ""
    ) -> None:
        """A row of an agent in its parent's file. Client 1.0 has them so, and client 2.1.3x has copies."""
        own = OfAgent(agent_id, call_id, [], is_copy=bool(agent_id))
        if row.type == "assistant" and row.message and row.message.usage:
            rank = AGENTS + COPY * own.is_copy
            self._add_request(row, row.message.usage, self._at(), Stream(), rank, own.records)
        if self._talk and isinstance(row, Row):
            self._talk.add_inline(row, self._at(), ref, own)
        found.append(own)

    def _add_other(self, row: Row, found: list[Record]) -> None:
        stream = self._stream
        if row.subtype == "compact_boundary":
            stream.cached, facts = 0, fields_in(row.compact_metadata)
            sizes = number(facts.get("preTokens")), number(facts.get("postTokens"))
            found.append(Compaction(self._at(), string(facts.get("trigger")), *sizes))
        elif row.type == "cost-state" and (usd := number(row.total_cost_usd)) is not None:
            found.append(Total(self._at(), usd))
        elif row.custom_title or (row.ai_title and not stream.has_own_title):
            stream.has_own_title, self._may_have_summary = bool(row.custom_title), False
            found.append(Title(row.custom_title or row.ai_title or ""))
        elif row.continued_in_session_id:
            found.append(Handover(row.continued_in_session_id))
        elif row.type == "summary":
            self._may_have_summary = bool(self._file.session) and not stream.has_own_title
        elif row.type == "progress":
            if (progress := shaped(row.data, _progress)).type == "agent_progress" and progress.message:
                call_id = row.parent_tool_use_id or ""
                self._add_inline(progress.message, None, found, progress.agent_id or "?", call_id)
        elif row.attachment and self._file.kind == "compactions":
            if sent := row.attachment.sent:
                stream.called_model = public_id(sent.model or "")
            if (came := row.attachment.came) and (usage := came.usage):
                request = request_of(usage, stream.called_model, self._at(), usage.inference_geo)
                request.key = key_of(row.uuid or (self._file.session, request.at), request.context_tokens)
                found += [request, *steps_of(request, usage)]
