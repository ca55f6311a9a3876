"""One reading of a part of one file, as a worker process does it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ..sources.transcripts.lines import Lines, Rewritten
from ..sources.transcripts.rows import Row, parse_row
from ..text.clean import summary
from .finding import Found
from .records import MAIN, MAX_TIME, Record

STEP_BYTES = 32 << 20
_SHORT_BYTES = 1500  # Up to here, parsing a line is as quick as finding out whether it is needed.
# The first of these in a line says what it is: only what comes later can be a tool's own JSON.
_TELLING = re.compile(rb'"(?:type|role)": ?"(assistant|tool_use|user|attachment|progress|api-request)')


_AN_INPUT = Row("user")


class Task(Struct):
    file: Found
    offset: int = 0
    marks: int = 0
    carry: bytes = b"{}"  # What the reader remembers of the lines before.
    broken: int = 0
    has_transcript: bool = True  # For a journal.
    detail_from: float = 0.0


class Batch(Struct):
    task: Task  # As it stands afterwards.
    records: list[Record] = []
    title: str = ""
    ends: list[tuple[float, int, bool]] = []  # Of earlier calls: when or after how long, the key, and which.
    is_whole: bool = True
    error: str = ""


class Scan:
    def __init__(self, task: Task) -> None:
        self.task, self.batch = task, Batch(task)
        self._lines = Lines(task.file.path, task.offset, task.marks)
        if self._lines.was_rewritten():
            task.offset, task.carry, task.broken = 0, b"{}", 0
            self._lines = Lines(task.file.path)

    def batches(self) -> Iterator[list[bytes]]:
        task, lines = self.task, self._lines
        try:
            yield from lines.batches(STEP_BYTES)
        except Rewritten:  # Just now.
            self.batch.is_whole = False
            return
        self.batch.is_whole = lines.offset < task.offset + STEP_BYTES
        task.offset, task.marks, self.batch.error = lines.offset, lines.marks, lines.error
        task.broken += lines.skipped

    def rows(self, skipped: tuple[bytes, ...]) -> Iterator[Row]:
        """Long lines of the `skipped` kinds are not parsed, once a row has said which project this is."""
        tell, has_place = _TELLING.search, False
        for lines in self.batches():
            for line in lines:
                if len(line) > _SHORT_BYTES and has_place:
                    told = tell(line, 0, _SHORT_BYTES)
                    if told and told[1] in skipped and line.endswith((b"}\n", b"}\r\n")):
                        if told[1] == b"user":
                            yield _AN_INPUT
                        continue
                if row := parse_row(line):
                    has_place = has_place or bool(row.cwd)
                    yield row
                else:
                    self.task.broken += 1

    def agent_type(self) -> str:
        from ..sources.agent_files import meta_path, read_meta

        file = self.task.file
        if file.kind != "agent":
            return MAIN
        usual = "workflow-subagent" if "/workflows/" in file.path.rpartition("/subagents")[2] else "agent"
        return summary(read_meta(meta_path(file.path)).type, 80) or usual


def agent_of(row: Row, usual: str) -> str:
    if usual != MAIN:
        return usual
    return (
        "agent"
        if row.is_sidechain
        else "teammate"
        if row.team_name and row.agent_name != "team-lead"
        else MAIN
    )


def time_of(row: Row, otherwise: float) -> float:
    return at if row.timestamp and 0 < (at := row.timestamp.timestamp()) < MAX_TIME else otherwise
