"""A session's change log: which files the keeper saw change while the session's tool calls ran."""

import re
from contextlib import suppress

from msgspec import Struct

from ..config import paths
from ..state import files
from ..system.json_files import decode_with_paths, encode_with_paths

VERSION = 1
_MAX_BYTES = 16 << 20  # Later calls then count as not watched.


class Version(Struct, omit_defaults=True, frozen=True, gc=False):
    """A file at one time. With neither a copy nor a commit, what it held is not known."""

    mode: int = 0  # 0 if the file was not looked at, and may not have been there.
    copy: str = ""
    commit: str = ""  # The file was as this commit has it.


class Change(Struct, omit_defaults=True, eq=False):
    path: str  # Absolute, through no link.
    at: float
    before: Version | None = None  # None for no file.
    after: Version | None = None
    calls: list[str] = []  # The session's calls that may have made it. With none, `others` made it.
    named: list[str] = []  # Those of them that name the file.
    early: list[str] = []  # Those that by their hooks began after it. The transcript knows better.
    others: list[str] = []  # Other sessions that may have had a part in it.
    is_mixed: bool = False  # The user may have had a part in it.
    origin: str = (
        ""  # `older` for a file that may only have come into sight, `git` for one that git checked out.
    )


class Entry(Struct, omit_defaults=True):
    v: int
    root: str
    changes: list[Change] = []
    watched: list[str] = []  # The calls whose changes are now all in the log.
    unwatched: list[str] = []  # The calls of which that will never be so.


def log_path(session_id: str) -> str:
    return paths.session_part(session_id, "changes.jsonl")


def append(session_id: str, entry: Entry) -> None:
    if files.size(path := log_path(session_id)) < _MAX_BYTES:
        files.append(path, b"\n" + encode_with_paths(entry) + b"\n")


def read(session_id: str, offset: int) -> tuple[list[Entry], int]:
    """The whole lines from `offset` on, and the offset after them."""
    data, entries = b"", list[Entry]()
    with suppress(OSError), open(log_path(session_id), "rb") as file:
        file.seek(offset)
        data = file.read().rpartition(b"\n")[0]
    for line in filter(None, data.split(b"\n")):
        with suppress(ValueError):  # A torn line.
            entries.append(decode_with_paths(line, Entry))
    return [entry for entry in entries if entry.v == VERSION], offset + len(data)


def copies_in_logs() -> set[str]:
    found: set[str] = set()
    for session_id in files.names(paths.sessions_cache()):
        with suppress(OSError):
            found.update(re.findall(r'"copy": "(\w+)"', files.read(log_path(session_id)).decode("latin-1")))
    return found
