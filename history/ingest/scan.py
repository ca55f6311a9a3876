"""One reading of a part of one file, as a worker process does it."""

from collections.abc import Iterator
from itertools import compress, count

from msgspec import Struct

from ...clients.catalog import client_at
from ...clients.records import BULK, EVENTS, Cursor, File, OfAgent, Place, Record
from ...system.jsonl import Rewritten
from ...text.clean import printable, summary
from ..index import records as stored
from ..index.packs import Pack
from ..index.records import MAIN
from ..index.store import CallEnd

_CHANGES_AGENT = frozenset((OfAgent, Place))
STEP_BYTES = 32 << 20
bytes(16 << 20)  # After so large a block is freed, glibc reuses its pages. That saves a tenth of the time.


class Task(Struct):
    file: File
    profile: str
    cursor: Cursor
    has_transcript: bool = True  # For a journal.
    detail_from: float = 0.0
    with_events: bool = False  # One reading serves the history's money and its events.


class Batch(Struct):
    task: Task  # With its cursor after the reading.
    records: list[stored.Record] = []
    packs: list[Pack] = []
    title: str = ""
    ends: list[CallEnd] = []  # Of tool calls that began in an earlier batch.
    is_whole: bool = True
    error: str = ""
    events: "Batch | None" = None


class Scan:
    def __init__(self, task: Task, with_events: bool) -> None:
        self.task, self.batch, self.client = task, Batch(task), client_at(task.profile)
        file = task.file = self.client.identified(task.file)
        file.session, self._depth = printable(file.session[:100]), EVENTS if with_events else BULK
        self.reader = self.client.read(file, task.cursor, self._depth)
        self.info = self.client.agent_info(file.path) if file.kind == "agent" else None
        usual = MAIN if file.kind != "agent" else "workflow-subagent" if file.workflow_id else "agent"
        self._agent = summary(self.info.type if self.info else "", 80) or usual

    def parts(self) -> Iterator[tuple[str, str, list[Record]]]:
        """The records in parts, each part with its agent's type and id."""
        task, start = self.task, self.task.cursor.offset
        try:
            for records in self.reader.records(STEP_BYTES):
                yield from self._by_agent(records)
        except Rewritten:
            task.cursor = Cursor()
            self.reader = self.client.read(task.file, task.cursor, self._depth)
            yield from self.parts()
            return
        self.batch.is_whole, self.batch.error = task.cursor.offset < start + STEP_BYTES, self.reader.problem
        if self.batch.is_whole and self.reader.is_cut():
            self.batch.error = "its last line is cut off"

    def _by_agent(self, records: list[Record]) -> Iterator[tuple[str, str, list[Record]]]:
        start, own_id = 0, self.task.file.agent_id * (self.task.file.kind == "agent")
        for at in compress(count(), map(_CHANGES_AGENT.__contains__, map(type, records))):
            yield self._agent, own_id, records[start:at]
            record, start = records[at], at
            if isinstance(record, OfAgent):
                start += 1
                yield "agent", record.agent_id, record.records
            elif isinstance(record, Place) and record.team and self._agent == MAIN:
                self._agent = "teammate"
        yield self._agent, own_id, records[start:]
