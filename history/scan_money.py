"""Reads a transcript for its requests, and for what the client said that it charged."""

from collections import defaultdict

import msgspec
from msgspec import Struct

from ..config.prices import LONG_PROMPT_TOKENS, public_id
from ..model.requests import cache_writes, prompt_tokens
from ..sources.transcripts.rows import Row, Usage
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
from .scan import Batch, Scan, Task, agent_of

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
        skipped = (b"user", b"progress", b"api-request", *[b"attachment"] * (file.kind != "compactions"))
        for row, at in self.rows(skipped, carry.last_at):
            cwd, carry.last_at = cwd or row.cwd, at
            if row.type == "assistant":
                self._add_reply(row, at or file.written_at)
            else:
                self._add_other(row, at or file.written_at)
            if at > session.last_at:
                session.started_at, session.last_at = session.started_at or at, at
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
        if row.type == "user":
            carry.streaming = 0
        elif row.subtype == "compact_boundary":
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

    def _add_reply(self, row: Row, at: float) -> None:
        carry, session, message = self._carry, self._session, row.message
        if (
            not message
            or not (usage := message.usage)
            or row.is_api_error_message
            or message.model == "<synthetic>"
        ):
            return
        name = message.id or row.uuid or f"{session.id} {at}"
        if (usage, name, row.is_sidechain) == self._last:  # Each block of a reply is a line of its own.
            return
        self._last, prompt = (usage, name, row.is_sidechain), prompt_tokens(usage)
        origin = row.first_session_id or row.session_id or session.id
        if is_copy := origin != session.id:  # Or it came after a `/clear`, and then no other file has it.
            session.origin = summary(origin)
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

    def _charge(
        self, row: Row, model: str, usage: Usage, head: tuple[int, int, int, int], missed: int
    ) -> None:
        """An advisor's tokens, or a compaction's, are steps that the top level leaves out."""
        steps = [step for step in usage.iterations or () if step.type != "message"]
        agent = MAIN if self.task.file.kind == "compactions" else agent_of(row, self._agent)
        for index, step in enumerate((usage, *steps)):
            written, for_an_hour = cache_writes(step)
            given, read = step.input_tokens or 0, step.cache_read_input_tokens or 0
            searches = (step.server_tool_use and step.server_tool_use.web_search_requests) or 0
            lost = 0 if index else min(missed, written)
            lost_1h = min(lost, for_an_hour)
            figures = (
                int(not index),
                given,
                step.output_tokens or 0,
                read,
                written - for_an_hour,
                for_an_hour,
                searches,
                lost - lost_1h,
                lost_1h,
            )
            if min(figures) < 0 or max(figures) > MAX_TOKENS:
                self.task.broken += 1
                return
            flags = FAST * (step.speed == "fast") + US_ONLY * (usage.inference_geo == "us")
            flags += LONG * (given + read + written > LONG_PROMPT_TOKENS)
            rows = self._rows[agent, row.git_branch or "", (index and step.model) or model, flags]
            key = key_of(head[0], index) if index else head[0]
            if (before := rows.get(key)) is None:
                rows[key] = (key, head[1], head[2], 0 if index else head[3], *figures)
            elif figures[2] > before[6]:
                rows[key] = (*before[:4], *figures)


def scan_money(task: Task) -> Batch:
    return _MoneyScan(task).read()
