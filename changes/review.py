"""What the user has done with a session's changes: files seen, comments not yet sent, and undos."""

import fcntl
import os
import shutil
from collections.abc import Collection, Generator
from contextlib import contextmanager, suppress
from functools import lru_cache

from msgspec import Struct

from ..config import paths
from ..state import files
from ..system.contents import read_content, status_of
from ..system.json_files import decode_with_paths, encode_with_paths
from ..system.versioned_json import DamagedError, decode_document
from .copies import Copies, name_of
from .log import Version
from .steps import Step

VERSION = 1


class Comment(Struct):
    path: str
    line: int  # In the new file. 0 for the whole file.
    quote: list[str]  # Redacted, as is the text. Each begins with a space, `+` or `-`.
    text: str = ""


class Undo(Struct):
    at: float
    what: str
    root: str
    files: list[tuple[str, Version | None, Version | None]]  # Each as it was, and as the undo left it.
    marks: list[str] = []  # What it added to `Review.undone`.
    claims: dict[str, tuple[str, float]] = {}  # What it took from the session's claims.
    note: str = ""  # What the agent is told.


class Review(Struct):
    v: int = VERSION
    base: str = ""  # Of the branch view.
    seen: dict[str, str] = {}  # By path: what the file held.
    comments: list[Comment] = []
    undone: list[str] = []  # A step's key, or that with the number of one hunk.
    undos: list[Undo] = []  # Those that can be redone, the latest last.

    def is_seen(self, path: str) -> bool:
        return path in self.seen and self.seen[path] == fingerprint(path)


def mark_of(step: Step, hunk: int | None = None) -> str:
    return step.key if hunk is None else f"{step.key} {hunk}"


def standing_hunks(step: Step, undone: Collection[str]) -> list[int]:
    """Those that have not been undone. A step with no lines counts as one hunk."""
    numbers = () if step.key in undone else range(len(step.hunks) or 1)
    return [number for number in numbers if mark_of(step, number) not in undone]


@lru_cache(4096)
def _fingerprint(path: str, stamp: tuple[int, ...]) -> str:
    with suppress(OSError):
        if content := read_content(path):
            return f"{name_of(content.data)} {content.mode}"
    return str(stamp)


def fingerprint(path: str) -> str:
    """Differs whenever the file does, but not if it is only touched."""
    with suppress(OSError):
        if status := status_of(path):
            return _fingerprint(path, (status.st_ctime_ns, status.st_mtime_ns, status.st_size))
    return ""


def folder_of(session_id: str) -> str:
    return f"{paths.reviews_dir()}/{paths.file_name(session_id)}"


def review_path(session_id: str) -> str:
    return f"{folder_of(session_id)}/review.json"


def note_path(session_id: str) -> str:
    """The link adds this text to the session's next prompt, and removes it."""
    return f"{folder_of(session_id)}/note.txt"


def redo_copies(session_id: str) -> Copies:
    return Copies(f"{folder_of(session_id)}/copies")


def load_review(session_id: str) -> Review:
    try:
        return decode_document(review_path(session_id), Review, VERSION, decode_with_paths)
    except (FileNotFoundError, NotADirectoryError):
        return Review()
    except DamagedError as error:
        raise DamagedError(f"{error}. Mend it, or remove it") from error


def save_review(session_id: str, review: Review) -> None:
    """Only within `changing`."""
    files.replace(review_path(session_id), encode_with_paths(review) + b"\n")


@contextmanager
def changing(session_id: str) -> Generator[Review]:
    """Saves the review afterwards. No other pane or command changes it meanwhile."""
    lock = files.open_private(f"{folder_of(session_id)}/lock", os.O_RDWR)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield (review := load_review(session_id))
        save_review(session_id, review)
    finally:
        os.close(lock)


def remove_review(session_id: str) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder_of(session_id))
