"""Reads a transcript for what was asked and done: short, redacted summaries, and never a file's content."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain

import msgspec
from msgspec import Struct

from ...model.prompts import as_typed, opener_of
from ...sources.agent_files import meta_path, read_meta
from ...sources.transcripts.rows import ROW, Block, Row, blocks_of, decoded, text_in, text_of, time_of
from ...sources.transcripts.tools import failure_of, given_to, subject_of
from ...text.clean import summary
from ..index.records import MAIN, VERSION, Event, Events, Kind, actor_of, encode, key_of
from .calls import call_key, gist_of, kind_of, without_content
from .scan import Batch, Scan, Task, agent_of

_summary = lru_cache(8192)(summary)


class _Carry(Struct):
    last_at: float = 0.0


class _EventScan(Scan):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._session, self._agent = task.file.session, self.agent_type()
        name = os.path.basename(task.file.path).removeprefix("agent-").removesuffix(".jsonl")
        self._actor = actor_of(name if task.file.kind == "agent" else "")
        self._events: dict[int, Event] = {}
        self._open: dict[str | None, int] = {}  # The keys of calls, by their ids.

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
        if key not in self._events:
            is_kept = text and at >= self.task.detail_from
            text = _summary(text[:5000], 400 if kind in ("read", "edit") else 200) if is_kept else ""
            agent = agent_of(row, self._agent)
            self._events[key] = (key, at, kind, tool, agent, text, None, call, self._actor)

    def read(self, share: Callable[[list[Row]], object]) -> Batch:
        task = self.task
        carry, is_first = msgspec.json.decode(task.carry, type=_Carry), not task.offset
        last, earlier = None, carry.last_at
        for row in chain.from_iterable(self._shared(share)):
            last = row.timestamp or last
            if is_first and last and (task.file.kind == "agent" or row.team_name):
                is_first = not self._add_start(row, time_of(last, earlier))
            if row.type == "assistant":
                self._add_reply(row, last, earlier)
            elif row.type == "user":
                self._add_input(row, time_of(last, earlier))
            elif row.attachment and row.attachment.type == "queued_command" and not row.is_sidechain:
                origin, text = row.attachment.origin, text_of(row)
                if (not origin or origin.kind == "human") and not text.startswith("<task-notification>"):
                    self._add_prompt(row, time_of(last, earlier), text)
        self.batch.records = [Events(VERSION, self._session, "", list(self._events.values()))]
        task.carry = encode(_Carry(time_of(last, earlier)))
        return self.batch

    def _shared(self, share: Callable[[list[Row]], object]) -> Iterator[list[Row]]:
        for rows in self.rows(ROW, ("attachment", "progress", "api-request")):
            share(rows)
            yield rows

    def _add_start(self, row: Row, at: float) -> bool:
        """Returns whether this row began an agent's work."""
        path = self.task.file.path
        if self.task.file.kind == "agent":
            name = os.path.basename(path)
            text = f"{self._agent} agent: {read_meta(meta_path(path)).description}"
        elif agent_of(row, self._agent) == "teammate":
            name, text = "teammate", f"teammate: {row.agent_name}"
        else:
            return False
        self._add(key_of(self._session, name), at, "agent", row, text=text.removesuffix(": "))
        return True

    def _add_prompt(self, row: Row, at: float, text: str) -> None:
        self._add(key_of(row.uuid or (self._session, at)), at, "prompt", row, text=text)

    def _add_reply(self, row: Row, stamp: datetime | None, earlier: float) -> None:
        if row.is_api_error_message:
            at = time_of(stamp, earlier)
            self._add(key_of(row.uuid or (self._session, at)), at, "failure", row, "API", text_of(row))
        for block in blocks_of(row):
            if block.type == "tool_use" and block.id:
                tool, subject = _summary(block.name or "?", 80), subject_of(given_to(block))
                key = self._open[block.id] = call_key(self._session, block.id)
                self._add(key, time_of(stamp, earlier), kind_of(tool), row, tool, without_content(subject))
        if (message := row.message) and message.stop_reason == "end_turn":
            at = time_of(stamp, earlier)
            self._add(key_of(message.id or row.uuid or (self._session, at), message.usage), at, "answer", row)

    def _add_input(self, row: Row, at: float) -> None:
        is_result = False
        for block in blocks_of(row):
            if block.type == "tool_result":
                is_result = True
                self._end_call(row, block, at)
        is_own = not is_result and agent_of(row, self._agent) == MAIN
        if is_own and opener_of(row, text := text_of(row)) == "person":
            self._add_prompt(row, at, as_typed(text))

    def _end_call(self, row: Row, block: Block, at: float) -> None:
        key = self._open.pop(block.tool_use_id, 0) or call_key(self._session, block.tool_use_id or "")
        if call := self._events.get(key):
            self._events[key] = (*call[:6], at - call[1] if at > call[1] else 0, None, self._actor)
        else:
            self.batch.ends.append((at, key, False))
        if block.is_error and failure_of(row, text := text_in(decoded(block.content))) == "failed":
            self._add(key_of("failure", key), at, "failure", row, text=gist_of(text), call=key)


def scan_events(task: Task, share: Callable[[list[Row]], object] = len) -> Batch:
    """`share` gets the rows too."""
    return _EventScan(task).read(share)
