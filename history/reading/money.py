"""Reads a transcript for its requests, and for what the client said that it charged."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ...config.model_names import public_id
from ...config.prices import LONG_PROMPT_TOKENS
from ...model.requests import cache_writes, is_charged_apart, prompt_tokens
from ...sources.transcripts.rows import ROW, BilledMessage, BilledRow, Message, Row, Usage, time_of
from ...state.codec import number
from ...text.clean import summary
from ..index.packs import packed
from ..index.records import (
    AGENTS,
    COPY,
    FAST,
    KEY_OFFSET,
    LONG,
    MAIN,
    RANKS,
    US_ONLY,
    VERSION,
    Request,
    Requests,
    Session,
    encode,
    key_of,
)
from ..projects import project_of
from .scan import AnyRow, Batch, Scan, Task, agent_of

_BILLED = msgspec.json.Decoder(BilledRow, strict=False)
_HASH_BITS = 2**29 - RANKS
_summary = lru_cache(256)(summary)


class _Carry(Struct, omit_defaults=True, gc=False):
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
        self._rows = defaultdict[tuple[str, str | None, str, int], dict[int, Request]](dict)
        self._first: datetime | None = None
        self._last: datetime | None = None
        self._before: object = None
        self._cwd = ""

    def feed(self, rows: Sequence[AnyRow]) -> None:
        carry = self._carry
        file = self.task.file
        last = self._last
        before = self._before
        earlier = carry.last_at or file.written_at
        self._first = self._first or next((row.timestamp for row in rows if row.timestamp), None)
        if not self._cwd:
            self._cwd = next(
                (row.cwd for row in rows if isinstance(row, Row) and row.timestamp and row.cwd), ""
            )
        for row in rows:
            last = row.timestamp or last
            if row.type == "assistant":
                # Each block of a reply is a line of its own.
                if (message := row.message) and (usage := message.usage):
                    reply = (message.id or row.uuid, row.is_sidechain, usage)
                    if reply != before:
                        before = reply
                        self._add_reply(row, message, usage, time_of(last, earlier))
            elif row.type == "user":
                carry.streaming = 0
            elif isinstance(row, Row):
                self._add_other(row, time_of(last, earlier))
        self._last, self._before = last, before

    def finish(self) -> Batch:
        carry = self._carry
        session = self._session
        file = self.task.file
        cwd = self._cwd
        if self._first:
            session.started_at, carry.last_at = time_of(self._first, 0), time_of(self._last, carry.last_at)
            session.last_at = max(session.last_at, carry.last_at)
        session.project = project_of(cwd) if cwd else ""
        for (agent, branch, model, flags), rows in self._rows.items():
            names = (session.id, agent, _summary(branch or ""), _summary(public_id(model)))
            self.batch.packs += packed(Requests(VERSION, *names, flags, list(rows.values())))
        times = [at for pack in self.batch.packs for at in pack.span]
        session.started_at = min([session.started_at or file.written_at, *times])
        session.last_at = max([session.last_at, *times])
        self.batch.records = [session] if session.last_at else []
        self.task.carry = encode(carry)
        return self.batch

    def _add_other(self, row: Row, at: float) -> None:
        carry, session = self._carry, self._session
        if row.subtype == "compact_boundary":
            carry.cached = 0
        elif row.type == "cost-state" and (usd := number(row.total_cost_usd)) is not None:
            session.saved = sorted({*session.saved, (at, usd)})
            session.charged_usd = max(session.charged_usd or 0, usd)
            session.last_at = max(session.last_at, at)
        elif row.custom_title or (row.ai_title and not carry.has_own_title):
            self.batch.title = summary(row.custom_title or row.ai_title or "")
            carry.has_own_title = bool(row.custom_title)
        elif row.attachment and self.task.file.kind == "compactions":
            if sent := row.attachment.sent:
                carry.called_model = public_id(sent.model or "")
            if (came := row.attachment.came) and came.usage:
                key = key_of(row.uuid or (session.id, at), prompt_tokens(came.usage))
                self._charge(row, carry.called_model, came.usage, key, int(at))

    def _add_reply(self, row: AnyRow, message: BilledMessage | Message, usage: Usage, at: float) -> None:
        carry, session, model = self._carry, self._session, message.model or ""
        if row.is_api_error_message or model == "<synthetic>":
            return
        given, read = usage.input_tokens or 0, usage.cache_read_input_tokens or 0
        prompt = given + read + (usage.cache_creation_input_tokens or cache_writes(usage)[0])
        rank = AGENTS if row.is_sidechain or self._agent != MAIN else 0
        if row.request_id:
            rank += xxh3_64_intdigest(row.request_id.encode()) & _HASH_BITS | RANKS
        origin = row.first_session_id or row.session_id
        if origin and origin != session.id:  # Or it came after a `/clear`, and then no other file has it.
            session.origin, rank = session.origin or summary(origin), rank + COPY
        if not prompt and not usage.output_tokens:  # What a fork copied of what a compaction kept.
            session.parent = session.parent or session.origin
            return
        name = message.id or row.uuid or f"{key_of(session.id)} {at}"
        key, replaces = xxh3_64_intdigest(name.encode(), prompt) - KEY_OFFSET, 0  # Quicker than `key_of`.
        if carry.streaming or not message.stop_reason:
            # A reply's prompt can grow while it streams, by what the server's own tools add.
            streaming = key_of(name)
            replaces = carry.key if carry.streaming == streaming and carry.key != key else 0
            carry.streaming = 0 if message.stop_reason else streaming
        if key != carry.key and not replaces:
            carry.missed = carry.cached - read if carry.cached > read and prompt >= carry.prompt else 0
            carry.cached, carry.prompt = prompt - given, prompt
        carry.key = key
        self._charge(row, model, usage, key, int(at), rank, replaces, carry.missed)

    def _charge(
        self,
        row: AnyRow,
        model: str,
        usage: Usage,
        key: int,
        at: int,
        rank: int = 0,
        replaces: int = 0,
        missed: int = 0,
        count: int = 1,
    ) -> None:
        written, hour = cache_writes(usage)
        given, output = usage.input_tokens or 0, usage.output_tokens or 0
        read = usage.cache_read_input_tokens or 0
        searches = (usage.server_tool_use and usage.server_tool_use.web_search_requests) or 0
        missed_1h = 0
        if missed:
            missed_1h, missed = (hour if missed > hour else missed), (written if missed > written else missed)
        new = (
            key,
            at,
            rank,
            replaces,
            count,
            given,
            output,
            read,
            written - hour,
            hour,
            searches,
            missed - missed_1h,
            missed_1h,
        )
        flags = (FAST if usage.speed == "fast" else 0) + (US_ONLY if usage.inference_geo == "us" else 0)
        flags += LONG if given + read + written > LONG_PROMPT_TOKENS else 0
        agent = self._agent
        if agent == MAIN and (row.is_sidechain or row.team_name) and self.task.file.kind != "compactions":
            agent = agent_of(row, MAIN)
        rows = self._rows[agent, row.git_branch, model, flags]
        if output > (before := rows.setdefault(key, new))[6]:
            rows[key] = before[:5] + new[5:]
        if usage.iterations:
            for index, step in enumerate(step for step in usage.iterations if step.type != "message"):
                if is_charged_apart(step):
                    step = replace(step, inference_geo=usage.inference_geo, iterations=None)
                    self._charge(row, step.model or "", step, key_of(key, index), at, rank, count=0)


def _scan_alone(task: Task) -> Batch:
    scan, skipped = _MoneyScan(task), ("user", "progress", "api-request")
    has_calls = task.file.kind == "compactions"  # In its attachments.
    for rows in scan.rows(ROW, skipped) if has_calls else scan.rows(_BILLED, (*skipped, "attachment")):
        scan.feed(rows)
    return scan.finish()


def scan_money(task: Task) -> Batch:
    also, task.also = task.also, None
    if not also:
        return _scan_alone(task)
    from .events import scan_events

    scan = _MoneyScan(task)
    events = scan_events(also, scan.feed)
    if also.broken:  # The other reader asks more of a line, so its money may still be good.
        return replace(_scan_alone(task), also=events)
    task.offset, task.marks = also.offset, also.marks
    return replace(scan.finish(), is_whole=events.is_whole, error=events.error, also=events)
