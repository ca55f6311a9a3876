"""Takes what was asked, said and done from a transcript. All is redacted, and no tool's content is taken."""

import time
from functools import lru_cache
from typing import Literal

from ...clients.records import Input, Place, Record, Reply, RunEnd, ToolEnd, ToolStart, Words
from ...cost.request import Request, key_of
from ...text.clean import summary
from ..index.records import MAIN, VERSION, Commits, Event, Events, Kind, Passage, Passages, actor_of
from .calls import EVENT_KINDS, agent_key, as_passage, call_key, failure_key, gist_of, without_content
from .commits import CommitCalls
from .scan import Batch, Scan, Task

_RARE = (Input, Place, RunEnd)
_SETTLED_S = 60  # A reply with nothing after it for this long was its turn's answer.
_summary, _actor_of = lru_cache(8192)(summary), lru_cache(256)(actor_of)
_as_passage = lru_cache(64)(as_passage)


class EventRows:
    def __init__(self, scan: Scan) -> None:
        self._scan, self._session, self._batch = scan, scan.task.file.session, Batch(scan.task)
        self._events: dict[int, Event] = {}
        self._passages, self._commits = list[Passage](), CommitCalls()
        self._agent, self._actor, self._request = MAIN, 0, 0
        self._unsure: dict[int, tuple[Reply, str]] = {}  # By actor: a reply that may have ended its turn.
        self._is_first = not scan.task.cursor.offset

    def _add(
        self, key: int, at: float, kind: Kind, tool: str = "", text: str = "", call: int | None = None
    ) -> None:
        if key not in self._events:
            is_kept = text and at >= self._scan.task.detail_from
            text = _summary(text[:5000], 400 if kind in ("read", "edit") else 200) if is_kept else ""
            self._events[key] = (key, at, kind, tool, self._agent, text, None, call, self._actor)

    def add(self, agent: str, agent_id: str, records: list[Record]) -> None:
        self._agent, self._actor = agent, _actor_of(agent_id)
        for record in records:
            if type(record) is ToolStart:
                text, tool = without_content(record.subject), _summary(record.tool, 80)
                kind = EVENT_KINDS.get(record.kind, "other")
                self._unsure.pop(self._actor, None)
                self._add(key := call_key(self._session, record.id), record.at, kind, tool, text)
                if kind == "command" and "git" in text:
                    self._commits.begin(key, record)
            elif type(record) is Request:
                self._commits.note(record)
                self._request = record.key if record.figures[0] else self._request
            elif type(record) is Words:
                self._add_passage(key_of("reply", record.id or (self._session, record.at)), record, "reply")
            elif type(record) is ToolEnd:
                self._end_call(record)
            elif type(record) is Reply:
                self._unsure.pop(self._actor, None)
                if record.ending == "done":
                    self._add(record.key, record.at, "answer")
                elif record.ending == "unsure":
                    self._unsure[self._actor] = (record, agent)
            elif isinstance(record, _RARE):
                self._add_other(record, agent_id)

    def _add_other(self, record: Input | Place | RunEnd, agent_id: str) -> None:
        session, at, info = self._session, record.at, self._scan.info
        sees_start = self._is_first or not self._scan.task.file.agent_id
        if isinstance(record, RunEnd):
            if record.outcome != "done":
                self._unsure.pop(self._actor, None)
            if record.outcome == "failed":
                self._add(key_of(record.id or (session, at)), at, "failure", "API", record.error)
        elif self._agent == MAIN and isinstance(record, Input):
            if record.kind == "person":
                self._settle([self._actor])
            if record.kind in ("person", "queued"):
                self._add(key := key_of(record.id or (session, at)), at, "prompt", text=record.text)
                if self._events[key][5].endswith("…"):
                    self._add_passage(key, record, "prompt")
        elif agent_id and sees_start:  # Only the first record counts, since all have one key.
            text = f"{self._agent} agent: {info.description if info else ''}".removesuffix(": ")
            self._add(agent_key(session, agent_id), at, "agent", text=text)
        elif isinstance(record, Place) and record.team and not agent_id:
            text = f"teammate: {record.name}".removesuffix(": ")
            self._add(key_of(session, "teammate"), at, "agent", text=text)

    def _add_passage(self, key: int, said: Input | Words, kind: Literal["prompt", "reply"]) -> None:
        if said.at >= self._scan.task.detail_from and (text := _as_passage(said.text)):
            self._passages.append((key, said.at, kind, self._agent, text, self._request * (kind == "reply")))

    def _settle(self, actors: list[int]) -> None:
        for actor in filter(self._unsure.__contains__, actors):
            reply, agent = self._unsure.pop(actor)
            answer: Event = (reply.key, reply.at, "answer", "", agent, "", None, None, actor)
            self._events.setdefault(reply.key, answer)

    def _end_call(self, end: ToolEnd) -> None:
        key = call_key(self._session, end.id)
        if end.start and (call := self._events.get(key)):
            seconds = end.at - end.start.at
            self._events[key] = call[:6] + (seconds if seconds > 0 else 0, None, call[8])  # noqa: RUF005 (quicker)
        else:
            self._batch.ends.append((end.at, key, False))
        if key in self._commits.rows or not end.start:
            self._commits.end(key, end)
        if end.status == "failed":
            self._add(failure_key(key), end.at, "failure", text=gist_of(end.error), call=key)

    def finish(self) -> Batch:
        read, batch = self._scan.batch, self._batch
        if read.is_whole and time.time() - self._scan.reader.last_at > _SETTLED_S:
            self._settle(list(self._unsure))
        batch.records = [Events(VERSION, self._session, "", list(self._events.values()))]
        if self._passages:
            batch.records.append(Passages(VERSION, self._session, self._passages))
        if self._commits.rows:
            batch.records.append(Commits(VERSION, self._session, list(self._commits.rows.values())))
        batch.is_whole, batch.error = read.is_whole, read.error
        return batch


def scan_events(task: Task) -> Batch:
    events = EventRows(scan := Scan(task, with_events=True))
    for part in scan.parts():
        events.add(*part)
    return events.finish()
