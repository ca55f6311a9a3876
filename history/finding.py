"""Lists the files that the history is made from."""

import os
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from ..config import paths
from .records import key_of

Kind = Literal["journal", "main", "agent", "compactions"]


class Found(Struct, gc=False):
    kind: Kind
    path: str
    key: int  # Of its path.
    session: str
    profile: str
    stamp: str
    size: int
    written_at: float


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            # A name that is not text cannot be stored, and none of Claude Code's is such.
            return [entry for entry in entries if entry.name.isprintable()]
    except OSError:
        return []


def _found(kind: Kind, entry: os.DirEntry[str], session: str, profile: str) -> list[Found]:
    try:
        status, path = entry.stat(), entry.path
    except OSError:
        return []
    stamp = f"{status.st_ctime_ns} {status.st_size}"
    return [Found(kind, path, key_of(path), session, profile, stamp, status.st_size, status.st_mtime)]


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
