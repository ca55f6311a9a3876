"""Lists the files that the history is made from."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from ..config import paths

Kind = Literal["journal", "main", "agent", "compactions"]


class Found(Struct, gc=False):
    kind: Kind
    path: str
    session: str
    profile: str
    stamp: str
    size: int
    written_at: float


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        # A name that is not text cannot be stored, and none of Claude Code's is such.
        return [entry for entry in entries if entry.name.isprintable()]
    return []


def _found(kind: Kind, entry: os.DirEntry[str], session: str, profile: str) -> Iterator[Found]:
    with suppress(OSError):
        status = entry.stat()
        stamp = f"{status.st_ctime_ns} {status.st_size}"
        yield Found(kind, entry.path, session, profile, stamp, status.st_size, status.st_mtime)


def journals() -> Iterator[Found]:
    for entry in _entries(f"{paths.state_dir()}/journals"):
        if entry.name.endswith(".jsonl"):
            yield from _found("journal", entry, entry.name.removesuffix(".jsonl"), "")


def _of_agents(folder: str, session: str, profile: str) -> Iterator[Found]:
    for entry in _entries(folder):
        name = entry.name
        if name.startswith("agent-"):
            yield from _found("agent", entry, session, profile) if name.endswith(".jsonl") else ()
        elif name == "calls.jsonl.record":
            yield from _found("compactions", entry, session, profile)
        elif entry.is_dir(follow_symlinks=False):
            yield from _of_agents(entry.path, session, profile)


def transcripts(profile: str, only: Collection[str] = ()) -> Iterator[Found]:
    """Of every session, or of `only` some."""
    for project in _entries(f"{profile}/projects"):
        for entry in _entries(project.path):
            session = entry.name.removesuffix(".jsonl")
            if not only or session in only:
                if session == entry.name:
                    yield from _of_agents(f"{entry.path}/subagents", session, profile)
                else:
                    yield from _found("main", entry, session, profile)
