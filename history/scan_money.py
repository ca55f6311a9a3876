"""Reads a transcript for its requests, and for what the client said that it charged."""

from collections import defaultdict

import msgspec
from msgspec import Struct

from ..config.prices import LONG_PROMPT_TOKENS, public_id
from ..model.requests import cache_writes, prompt_tokens
from ..sources.transcripts.rows import Message, Row, Usage
from ..state.codec import number
from ..text.clean import summary
from .projects import project_of
from .records import (
    FAST,
    LONG,
    MAIN,
    MAX_TOKENS,
    US_ONLY,
    VERSION,
    Request,
    Requests,
    Session,
    encode,
    key_of,
)
from .scan import Batch, Scan, Task, agent_of, time_of

Head = tuple[int, int, int, int]  # What a request has before its figures.
_COPY, _AGENTS = 2, 1  # What a rank is made of.


class _Carry(Struct, omit_defaults=True):
    last_at: float = 0.0
    called_model: str = ""
    has_own_title: bool = False
    # Of the last reply.
    key: int = 0
    streaming: int = 0  # Its id's key, while it has not ended.
    cached: int = 0
    prompt: int = 0
    missed: int = 0


class _MoneyScan(Scan):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._carry = msgspec.json.decode(task.carry, type=_Carry)
        self._session = Session(VERSION, task.file.session, profile=task.file.profile)
        self._agent = self.agent_type()
        self._rows = defaultdict[tuple[str, str, str, int], dict[int, Request]](dict)
        self._last: object = None

    def read(self) -> Batch:
        carry, session, file, cwd = self._carry, self._session, self.task.file, ""
        has_calls = file.kind == "compactions"
        skipped = (b"user", b"progress", b"api-request", *[b"attachment"] * (not has_calls))
        first = last = None  # The rows with a time.
        for row in self.rows(skipped):
            if row.timestamp:
                first, last, cwd = first or row, row, cwd or row.cwd
            if row.type == "user":
                carry.streaming = 0
            elif row.type != "assistant":
                if (
                    row.total_cost_usd is not None
                    or row.subtype
                    or row.ai_title
                    or row.custom_title
                    or has_calls
                ):
                    self._add_other(row, time_of(last or row, carry.last_at or file.written_at))
            elif (message := row.message) and (usage := message.usage):
                reply, before = (message.id or row.uuid, usage, row.is_sidechain), self._last
                self._last = reply
                if reply != before:  # Each block of a reply is a line of its own.
                    self._add_reply(
                        row, message, usage, time_of(last or row, carry.last_at or file.written_at)
                    )
        if first and last:
            session.started_at, carry.last_at = time_of(first, 0), time_of(last, carry.last_at)
            session.last_at = max(session.last_at, carry.last_at)
        session.project = project_of(cwd) if cwd else ""
        times = [row[1] for rows in self._rows.values() for row in rows.values()]
        session.started_at, session.last_at = (
            min([session.started_at or file.written_at, *times]),
            max([session.last_at, *times]),
        )
        self.batch.records = [session] * bool(session.last_at)
        self.batch.records += [
            Requests(
                VERSION,
                session.id,
                agent,
                summary(branch),
                summary(public_id(model)),
                flags,
                list(rows.values()),
            )
            for (agent, branch, model, flags), rows in self._rows.items()
        ]
        self.task.carry = encode(carry)
        return self.batch

    def _add_other(self, row: Row, at: float) -> None:
        carry, session = self._carry, self._session
        if row.subtype == "compact_boundary":
            carry.cached = 0
        elif row.type == "cost-state" and (usd := number(row.total_cost_usd)) is not None:
            session.saved, session.charged_usd = (
                sorted({*session.saved, (at, usd)}),
                max(session.charged_usd or 0, usd),
            )
            session.last_at = max(session.last_at, at)
        elif row.custom_title or (row.ai_title and not carry.has_own_title):
            self.batch.title, carry.has_own_title = (
                summary(row.custom_title or row.ai_title or ""),
                bool(row.custom_title),
            )
        elif row.attachment and self.task.file.kind == "compactions":
            if sent := row.attachment.sent:
                carry.called_model = public_id(sent.model or "")
            if (came := row.attachment.came) and came.usage:
                key = key_of(row.uuid or (session.id, at), prompt_tokens(came.usage))
                self._charge(row, carry.called_model, came.usage, (key, int(at), 0, 0), 0)

    def _add_reply(self, row: Row, message: Message, usage: Usage, at: float) -> None:
        carry, session, prompt = self._carry, self._session, prompt_tokens(usage)
        if row.is_api_error_message or message.model == "<synthetic>":
            return
        name = message.id or row.uuid or f"{session.id} {at}"
        origin = row.first_session_id or row.session_id or session.id
        if is_copy := origin != session.id:  # Or it came after a `/clear`, and then no other file has it.
            session.origin = session.origin or summary(origin)
        if not prompt and not usage.output_tokens:  # What a fork copied of what a compaction kept.
            session.parent = session.parent or session.origin
            return
        key, streaming = (
            key_of(name, prompt),
            key_of(name) if carry.streaming or not message.stop_reason else 0,
        )
        # A reply's prompt can grow while it streams, by what the server's own tools add.
        replaces = carry.key if carry.streaming == streaming != 0 and carry.key != key else 0
        if key != carry.key and not replaces:
            read = usage.cache_read_input_tokens or 0
            carry.missed = max(0, carry.cached - read) if prompt >= carry.prompt else 0
            carry.cached, carry.prompt = prompt - (usage.input_tokens or 0), prompt
        carry.key, carry.streaming = key, streaming * (not message.stop_reason)
        rank = _COPY * is_copy + _AGENTS * bool(row.is_sidechain or self._agent != MAIN)
        self._charge(row, message.model or "", usage, (key, int(at), rank, replaces), carry.missed)

    def _charge(self, row: Row, model: str, usage: Usage, head: Head, missed: int) -> None:
        self._add_step(row, model, usage, head, missed, 1)
        if usage.iterations:  # An advisor's tokens, or a compaction's, are not in the top level.
            for index, step in enumerate(step for step in usage.iterations if step.type != "message"):
                step.inference_geo = usage.inference_geo
                self._add_step(row, step.model or model, step, (key_of(head[0], index), *head[1:3], 0), 0, 0)

    def _add_step(self, row: Row, model: str, usage: Usage, head: Head, missed: int, count: int) -> None:
        written, hour = cache_writes(usage)
        given, output, read = (
            usage.input_tokens or 0,
            usage.output_tokens or 0,
            usage.cache_read_input_tokens or 0,
        )
        searches = (usage.server_tool_use and usage.server_tool_use.web_search_requests) or 0
        if not 0 <= given | output | read | written | hour | searches <= MAX_TOKENS:
            self.task.broken += 1
            return
        missed, missed_1h = (min(missed, written), min(missed, hour)) if missed else (0, 0)
        figures = (count, given, output, read, written - hour, hour, searches, missed - missed_1h, missed_1h)
        flags = FAST * (usage.speed == "fast") + US_ONLY * (usage.inference_geo == "us")
        flags += LONG * (given + read + written > LONG_PROMPT_TOKENS)
        agent = MAIN if self.task.file.kind == "compactions" else agent_of(row, self._agent)
        rows = self._rows[agent, row.git_branch or "", model, flags]
        if (before := rows.get(head[0])) is None:
            rows[head[0]] = head + figures
        elif output > before[6]:
            rows[head[0]] = before[:4] + figures


def scan_money(task: Task) -> Batch:
    return _MoneyScan(task).read()
