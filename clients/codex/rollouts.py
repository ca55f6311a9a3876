"""Where Codex's transcripts are. It calls them rollouts, and an agent's lies beside the rest."""

import os
import re
import time
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Raw, Struct

from ...state import files
from ...state.codec import string, table
from ...system.jsonl import MAX_LINE_BYTES
from ...system.listing import entries_in, names_in, stamp_of
from ...system.stamps import Stamps
from ..decoding import fields_in, parse_as
from ..facts import AgentInfo, Workflow
from ..records import File

_NAME = re.compile(r"rollout-(?:\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?(.+?)\.jsonl(?:\.zst)?")
_DAY_S = 86400
_HEADING_BYTES = 32 << 10  # A usual one fits, with its instructions.


class _Git(Struct):
    branch: str | None = None


class Heading(Struct):
    """A rollout's first row. A thread is a session or one of its agents."""

    id: str = ""
    session_id: str | None = None
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    cwd: str = ""
    source: Raw = Raw(b"{}")
    git: _Git | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None
    agent_role: str | None = None
    subagent_history_start_ordinal: int | None = None
    history_base: Raw = Raw(b"null")  # Of a fork that refers to its parent's rows, and copies none.

    @property
    def parent(self) -> str:
        """Of an agent."""
        spawn = table(table(fields_in(self.source).get("subagent")).get("thread_spawn"))
        return self.parent_thread_id or string(spawn.get("parent_thread_id"))


class _FirstRow(Struct):
    type: str
    payload: Heading


_FIRST_ROW = msgspec.json.Decoder(_FirstRow, strict=False)
_headings: dict[str, Heading] = {}  # By path. A first row does not change.


def heading_of(path: str) -> Heading | None:
    if path not in _headings and os.path.isfile(path):
        try:
            with open(path, "rb", buffering=_HEADING_BYTES) as file:
                line = next(filter(bytes.strip, iter(lambda: file.readline(MAX_LINE_BYTES), b"")), b"")
        except OSError:
            return None
        if (row := parse_as(_FIRST_ROW, line)) and row.type == "session_meta":
            heading = _headings[path] = row.payload
            heading.source, heading.history_base = heading.source.copy(), heading.history_base.copy()
    return _headings.get(path)


def thread_of(path: str) -> str:
    """Empty for a file that is no rollout."""
    return named[1] if (named := _NAME.fullmatch(os.path.basename(path))) else ""


def began_at(name: str) -> float:
    """A thread's id and a turn's begin with their time. 0 for the random ids of early clients."""
    return int(name[:8] + name[9:13], 16) / 1000 if re.match(r"[0-9a-f]{8}-[0-9a-f]{4}-7", name) else 0.0


def _day_of(at: float) -> str:
    return time.strftime("%Y/%m/%d", time.gmtime(at))


def _rollouts_in(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in entries_in(folder):
        if _NAME.fullmatch(entry.name):
            yield entry
        elif len(entry.name) <= 4:  # A year, a month or a day.
            yield from _rollouts_in(entry.path)


def _every(folder: str) -> list[os.DirEntry[str]]:
    return [*_rollouts_in(f"{folder}/sessions"), *_rollouts_in(f"{folder}/archived_sessions")]


def list_files(folder: str) -> list[File]:
    """Each as if it were a session's. Telling an agent's takes its first row."""
    return [File("main", each.path, thread_of(each.name), "", "", *stamp_of(each)) for each in _every(folder)]


def path_of(folder: str, thread: str, thorough: bool = True) -> str:
    """A day's folder is by the local time, in whatever zone that was."""
    at = began_at(thread)
    days = (f"{folder}/sessions/{_day_of(at + step * _DAY_S)}" for step in (0, -1, 1) if at)
    near = next((each.path for day in days for each in entries_in(day) if thread_of(each.name) == thread), "")
    everywhere = _every(folder) if (thorough or not at) and not near else ()
    return near or next((each.path for each in everywhere if thread_of(each.name) == thread), "")


def identified(folder: str, file: File) -> File:
    heading, seen = heading_of(file.path), set[str]()
    if not (heading and heading.parent):
        return file
    session = heading.parent
    if heading.session_id and heading.session_id != heading.id:
        session = heading.session_id
    else:  # An early client names only the parent, which may be an agent too.
        while session not in seen and (above := heading_of(path_of(folder, session))) and above.parent:
            seen.add(session)
            session = above.parent
    return msgspec.structs.replace(file, kind="agent", session=session, agent_id=thread_of(file.path))


_agents: dict[str, AgentInfo] = {}  # By path.


def agent_info(path: str) -> AgentInfo | None:
    if path not in _agents and (heading := heading_of(path)):
        name = os.path.basename(heading.agent_path or "") or heading.agent_nickname or ""
        _agents[path] = AgentInfo(heading.agent_role or "default", name, name, parent_id=heading.parent)
    return _agents.get(path)


@lru_cache(4)
def _names(path: str, _stamp: files.Stamp) -> dict[str, str]:
    try:
        rows = list(map(fields_in, files.read(path).splitlines()))
    except OSError:
        return {}
    return {string(row.get("id")): string(row.get("thread_name")) for row in rows}


def name_of(folder: str, thread: str) -> str:
    stamp = files.stamp(path := f"{folder}/session_index.jsonl")
    return _names(path, stamp).get(thread, "") if stamp else ""


class AgentRollouts:
    """Looks through the days from a session's first to its latest."""

    def __init__(self, folder: str, main: File) -> None:
        self.workflows: dict[str, Workflow] = {}
        self._folder, self._main, self._stamps = folder, main, Stamps()

    def _days(self) -> Iterator[str]:
        root, last = f"{self._folder}/sessions", _day_of(files.modified_at(self._main.path) + 2 * _DAY_S)
        first = _day_of(max(0, began_at(self._main.session) - _DAY_S))
        years = (year for year in names_in(root) if first[:4] <= year <= last)
        months = (f"{year}/{month}" for year in years for month in names_in(f"{root}/{year}"))
        for month in (month for month in months if first[:7] <= month <= last):
            days = (f"{month}/{day}" for day in names_in(f"{root}/{month}"))
            yield from (f"{root}/{day}" for day in days if first <= day <= last)

    def catch_up(self, thorough: bool) -> list[File] | None:
        found: list[File] = []
        beside = os.path.dirname(self._main.path)  # An archived session's agents are there.
        for day in filter(self._stamps.is_new, dict.fromkeys([beside, *self._days()]) if thorough else ()):
            for entry in (each for each in entries_in(day) if thread_of(each.name)):
                file = identified(self._folder, File("main", entry.path, thread_of(entry.name)))
                found += [file] * (file.kind == "agent" and file.session == self._main.session)
                if not heading_of(entry.path) and time.time() - stamp_of(entry)[2] < 10:
                    self._stamps.pop(day, None)  # Its first row is still to come.
        return found or None
