"""What the person has said about a session: its nickname, and that it need not be reopened or shown."""

import msgspec
from msgspec import Struct

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..text.clean import summary
from .documents import read_document, write_document

VERSION = 1
MAX_NICKNAME = 40


class Note(Struct):
    v: int = VERSION
    nickname: str = ""
    dismissed_at: float = 0.0
    reopened_at: float = 0.0
    hidden_at: float = 0.0  # From the city.


def notes_dir() -> str:
    return f"{paths.state_dir()}/notes"


def _path(session_id: str) -> str:
    return f"{notes_dir()}/{paths.file_name(session_id)}.json"


def note_of(session_id: str) -> Note:
    note = read_document(_path(session_id), Note, VERSION, "nickname", "is passed over") or Note()
    note.nickname = summary(note.nickname, MAX_NICKNAME)
    return note


def _change(session_id: str, **fields: object) -> None:
    note = msgspec.structs.replace(note_of(session_id), **fields)
    write_document(_path(session_id), note, VERSION)


def set_nickname(session_id: str, text: str) -> str:
    """Empty text takes it away. Returns it as it is stored."""
    nickname = summary(text)
    if len(nickname) > MAX_NICKNAME:
        raise CockpitError(f"a nickname has at most {MAX_NICKNAME} characters")
    _change(session_id, nickname=nickname)
    return nickname


def forget(session_id: str) -> None:
    """That it was dismissed stays, or the Sessions tab would offer to resume it again."""
    if note_of(session_id).dismissed_at:
        _change(session_id, nickname="")
    else:
        files.remove(_path(session_id))


def dismiss(session_id: str, now: float) -> None:
    _change(session_id, dismissed_at=now)


def hide(session_id: str, now: float) -> None:
    _change(session_id, hidden_at=now)


def note_reopening(session_id: str, now: float) -> None:
    _change(session_id, reopened_at=now)
