"""Where a profile's transcripts are, and which folder each was recorded in."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...state.files import modified_at
from .lines import Lines
from .rows import Row, parse_row

_HEAD_ROWS = 40


def transcripts(profile: str) -> list[str]:
    """Those of sessions, the last written first."""
    return sorted(map(str, Path(profile, "projects").glob("*/*.jsonl")), key=modified_at, reverse=True)


def session_id_of(transcript: str) -> str:
    return os.path.basename(transcript).removesuffix(".jsonl")


def folder_name(cwd: str) -> str:
    """How the name of a project's folder of transcripts begins. Several projects can share one."""
    return re.sub(r"[^A-Za-z0-9]", "-", cwd)[:200]


def find_transcript(profile: str, session_id: str) -> str:
    """Empty until the session's first prompt."""
    with suppress(OSError), os.scandir(f"{profile}/projects") as folders:
        paths = (f"{folder.path}/{os.path.basename(session_id)}.jsonl" for folder in folders)
        return max(filter(os.path.lexists, paths), key=modified_at, default="")
    return ""


def first_placed_row(transcript: str) -> Row | None:
    """The first row that names a folder."""
    for _, (_, line) in zip(range(_HEAD_ROWS), Lines(transcript).new(), strict=False):
        if (row := parse_row(line)) and row.cwd:
            return row
    return None
