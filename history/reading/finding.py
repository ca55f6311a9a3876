"""Lists the files that the history is made from. Every report does, so this is kept lean."""

import os
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from ...config import paths
from ..index.records import key_of

FileKind = Literal["journal", "main", "agent", "compactions"]


class Found(Struct, gc=False):
    kind: FileKind
    path: str
    key: int  # Of its path.
    session: str
    profile: str
    stamp: str
    size: int
    written_at: float


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        # A name that is not text cannot be stored, and none of Claude Code's is such.
        return [entry for entry in os.scandir(folder) if entry.name.isprintable()]
    except OSError:
        return []


def _add(found: list[Found], kind: FileKind, entry: os.DirEntry[str], session: str, profile: str) -> None:
    try:
        status, path = entry.stat(), entry.path
    except OSError:
        return
    stamp = f"{status.st_ctime_ns} {status.st_size}"
    found.append(Found(kind, path, key_of(path), session, profile, stamp, status.st_size, status.st_mtime))


def journals(only: Collection[str] = ()) -> list[Found]:
    """Of every session, or of `only` some. The profile is that of a session whose hooks name none."""
    found, profile = list[Found](), paths.default_profile()
    for entry in _entries(f"{paths.state_dir()}/journals"):
        session = entry.name.removesuffix(".jsonl")
        if session != entry.name and (not only or session in only):
            _add(found, "journal", entry, session, profile)
    return found


def _add_agents(found: list[Found], folder: str, session: str, profile: str) -> None:
    for entry in _entries(folder):
        name = entry.name
        if name.startswith("agent-"):
            if name.endswith(".jsonl"):
                _add(found, "agent", entry, session, profile)
        elif name == "calls.jsonl.record":
            _add(found, "compactions", entry, session, profile)
        elif entry.is_dir(follow_symlinks=False):
            _add_agents(found, entry.path, session, profile)


def transcripts(profile: str, only: Collection[str] = ()) -> list[Found]:
    """Of every session, or of `only` some."""
    found: list[Found] = []
    for project in _entries(f"{profile}/projects"):
        for entry in _entries(project.path):
            session = entry.name.removesuffix(".jsonl")
            if only and session not in only:
                continue
            if session == entry.name:
                _add_agents(found, f"{entry.path}/subagents", session, profile)
            else:
                _add(found, "main", entry, session, profile)
    return found
