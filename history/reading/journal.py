"""Reads a journal for what no transcript has: the client's totals, its limits' resets, and the waits."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import msgspec
from msgspec import Struct

from ...state import codec
from ...state.journal import READING, WAITED, Event
from ...state.spend import Spend
from ...text.clean import summary
from ..index.records import MAIN, MAX_TIME, VERSION, Events, Kind, Reset, Session, actor_of, encode, key_of
from ..index.records import Event as Row
from ..projects import project_of
from .calls import call_key, kind_of, without_content
from .scan import Batch, Scan, Task

_SAME_RESET_S = 120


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


def _lines(scan: Scan, only: tuple[bytes, ...]) -> Iterator[_Line]:
    for text in chain.from_iterable(scan.batches()):
        if len(text) > 2 and any(map(text.__contains__, only)):
            with suppress(ValueError):  # A torn one.
                if 0 <= (line := _decode(text)).t < MAX_TIME:
                    yield line


def scan_totals(task: Task) -> Batch:
    scan, session = Scan(task), Session(VERSION, task.file.session)
    carry = msgspec.json.decode(task.carry, type=_Carry)
    spend, resets = Spend(**carry.spend), list[Reset]()
    for line in _lines(scan, (b'"Reading"', b'"env"', b'"Session')):
        session.last_at = max(session.last_at, line.t)
        if line.env is not None:
            carry.profile = session.profile = line.env.get("CLAUDE_CONFIG_DIR") or task.file.profile
            folder = line.env.get("CLAUDE_PROJECT_DIR") or line.cwd
            session.project = session.project or project_of(folder, line.dot_git)
        if line.event == "SessionStart" and not carry.born_of:
            carry.born_of, session.started_at = summary(line.cause), line.t
        if line.event == READING and codec.number(line.usd) is not None:
            is_first = spend.total_usd is None
            spend.add(Event(t=line.t, pid=line.pid, usd=line.usd, earlier_usd=codec.number(line.earlier_usd)))
            session.charged_usd = spend.total_usd
            if is_first and carry.born_of in ("fork", "clear"):
                session.began_usd = line.usd if carry.born_of == "fork" else spend.leftover_usd
        resets_at = codec.number(line.resets_at, MAX_TIME)
        if resets_at and abs(resets_at - carry.resets_at) > _SAME_RESET_S:
            carry.resets_at = resets_at
            resets.append(Reset(VERSION, carry.profile or task.file.profile, resets_at))
    spend.samples, carry.spend = [], vars(spend)
    task.carry, scan.batch.records = encode(carry), [session, *resets] if session.last_at else [*resets]
    return scan.batch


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
    if event == "UserPromptSubmit" and not line.returned:
        return own, at, "prompt", "", MAIN, summary(line.text), None, None, 0
    if event == "PreToolUse":
        return row(call, kind_of(tool := summary(line.tool)), tool, summary(without_content(line.text)))
    if event == "PostToolUseFailure":
        return row(key_of("failure", call), "failure", text=summary(line.cause), failed=call)
    if event == "StopFailure":
        return row(own, "failure", "API", summary(line.cause))
    if actor and not line.agent_type:  # A side call.
        return None
    if event == "SubagentStart":
        return row(key_of(session, f"agent-{line.agent_id}.jsonl"), "agent", text=f"{agent} agent")
    return row(own, "answer") if event in ("Stop", "SubagentStop") else None


def seconds_of(line: "_Line | Event") -> float | None:
    milliseconds = codec.number(line.duration_ms, 1e11)
    return None if milliseconds is None else milliseconds / 1000


def scan_hooks(task: Task) -> Batch:
    scan, name, rows = Scan(task), task.file.session, list[Row]()
    for line in _lines(scan, (b'"Waited"', b'"duration_ms"') if task.has_transcript else (b'"event"',)):
        if line.event != WAITED and (seconds := seconds_of(line)) is not None:
            # Without the wait for permission, unlike a transcript's.
            scan.batch.ends.append((seconds, call_key(name, line.call_id), True))
        if (line.event == WAITED or not task.has_transcript) and (row := row_of(name, line)):
            rows.append(row)
    scan.batch.records = [Events(VERSION, name, "", rows)]
    return scan.batch
