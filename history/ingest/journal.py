"""Reads a journal for what no transcript has: the client's totals, its limits' resets, and the waits."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import msgspec
from msgspec import Struct

from ...clients.catalog import kind_of_tool
from ...clients.records import Cursor
from ...cost.request import key_of
from ...sessions.projects import project_of
from ...state import codec, journal
from ...state.journal import WAITED, Event
from ...state.limits import SAME_RESET_S
from ...state.spend import Spend
from ...system.jsonl import Lines, Rewritten
from ...text.clean import summary
from ..index.records import MAIN, MAX_TIME, VERSION, Events, Kind, Reset, Session, actor_of, encode
from ..index.records import Event as Row
from .calls import EVENT_KINDS, agent_key, call_key, failure_key, without_content
from .scan import STEP_BYTES, Batch, Task


class _Line(Struct):
    t: float
    event: str
    pid: int = 0
    agent_id: str = ""
    agent_type: str = ""
    tool: str = ""
    call_id: str = ""
    text: str = ""
    cause: str = ""
    returned: bool = False
    relayed: bool = False
    interrupted: bool = False
    duration_ms: float | None = None
    cwd: str = ""
    dot_git: str = ""
    env: dict[str, str] | None = None
    usd: float | None = None
    earlier_usd: float | None = None
    resets_at: float | None = None


class _Carry(Struct, omit_defaults=True):
    born_of: str = ""
    profile: str = ""
    resets_at: float = 0.0
    spend: dict[str, object] = {}


_decode = msgspec.json.Decoder(_Line).decode


def _begin(task: Task) -> Batch:
    """Sets the cursor back if the journal was rewritten, before the state in the cursor is used."""
    try:
        next(Lines(task.file.path, task.cursor.offset, task.cursor.marks).batches(0), None)
    except Rewritten:
        task.cursor = Cursor()
    return Batch(task)


def _lines(batch: Batch, only: tuple[bytes, ...]) -> Iterator[_Line]:
    cursor = batch.task.cursor
    lines = Lines(batch.task.file.path, cursor.offset, cursor.marks)
    with suppress(Rewritten):  # Rewritten since `_begin`. The next report starts over.
        for text in chain.from_iterable(lines.batches(STEP_BYTES)):
            if len(text) > 2 and any(map(text.__contains__, only)):
                with suppress(ValueError):  # A torn line.
                    if 0 <= (line := _decode(text)).t < MAX_TIME:
                        yield line
    batch.is_whole, batch.error = lines.offset < cursor.offset + STEP_BYTES, lines.error
    cursor.offset, cursor.marks, cursor.skipped = lines.offset, lines.marks, cursor.skipped + lines.skipped


def scan_totals(task: Task) -> Batch:
    batch, session = _begin(task), Session(VERSION, task.file.session)
    carry = msgspec.json.decode(task.cursor.state, type=_Carry)
    spend, resets = Spend(**carry.spend), list[Reset]()
    for line in _lines(batch, (b'"Reading"', b'"env"', b'"Session')):
        session.last_at = max(session.last_at, line.t)
        if line.env is not None:
            carry.profile = session.profile = journal.profile_in(line.env) or task.profile
            folder = journal.project_in(line.env) or line.cwd
            session.project = session.project or project_of(folder, line.dot_git)
        if line.event == journal.SESSION_START and not carry.born_of:
            carry.born_of, session.started_at = summary(line.cause), line.t
        if line.event == journal.READING and codec.number(line.usd) is not None:
            is_first = spend.total_usd is None
            spend.add(Event(t=line.t, pid=line.pid, usd=line.usd, earlier_usd=codec.number(line.earlier_usd)))
            session.charged_usd = spend.total_usd
            if is_first and carry.born_of in ("fork", "clear"):
                session.began_usd = line.usd if carry.born_of == "fork" else spend.leftover_usd
        resets_at = codec.number(line.resets_at, MAX_TIME)
        if resets_at and abs(resets_at - carry.resets_at) > SAME_RESET_S:
            carry.resets_at = resets_at
            resets.append(Reset(VERSION, carry.profile or task.profile, resets_at))
    spend.samples, carry.spend = [], vars(spend)
    task.cursor.state, batch.records = encode(carry), [session, *resets] if session.last_at else [*resets]
    return batch


def row_of(session: str, line: "_Line | Event") -> Row | None:
    """The event that a line of a journal tells of, if any."""
    at, event, call = line.t, line.event, call_key(session, line.call_id)
    agent = summary(line.agent_type) or MAIN
    actor = actor_of(line.agent_id)
    own = key_of(session, (event, at))

    def row(key: int, kind: Kind, tool: str = "", text: str = "", failed: int | None = None) -> Row:
        return key, at, kind, tool, agent, text, None, failed, actor

    if event == WAITED:
        return own, at, "wait", summary(line.cause), MAIN, "", seconds_of(line), None, 0
    if event == journal.PROMPT and not (line.returned or line.relayed):
        return own, at, "prompt", "", MAIN, summary(line.text), None, None, 0
    if event == journal.TOOL_START:
        kind = EVENT_KINDS.get(kind_of_tool(line.tool), "other")
        return row(call, kind, summary(line.tool), summary(without_content(line.text)))
    if event in journal.FAILURES and not line.interrupted:
        return row(failure_key(call), "failure", text=summary(line.cause), failed=call)
    if event == journal.TURN_FAILURE:
        return row(own, "failure", "API", summary(line.cause))
    if actor and not line.agent_type:  # One of the client's own side requests, which is no agent.
        return None
    if event == journal.AGENT_START:
        return row(agent_key(session, line.agent_id), "agent", text=f"{agent} agent")
    return row(own, "answer") if event in (journal.TURN_END, journal.AGENT_END) else None


def seconds_of(line: "_Line | Event") -> float | None:
    milliseconds = codec.number(line.duration_ms, 1e11)
    return None if milliseconds is None else milliseconds / 1000


def scan_hooks(task: Task) -> Batch:
    batch, name, rows = _begin(task), task.file.session, list[Row]()
    for line in _lines(batch, (b'"Waited"', b'"duration_ms"') if task.has_transcript else (b'"event"',)):
        if line.event != WAITED and (seconds := seconds_of(line)) is not None:
            # Unlike a transcript's times, a hook's duration leaves out the wait for permission.
            batch.ends.append((seconds, call_key(name, line.call_id), True))
        if (line.event == WAITED or not task.has_transcript) and (row := row_of(name, line)):
            rows.append(row)
    batch.records = [Events(VERSION, name, "", rows)]
    return batch
