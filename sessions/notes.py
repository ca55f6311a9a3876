"""What the user has said about a session: its nickname, and that it need not be reopened or shown."""

import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..system.versioned_json import read_document, write_document
from ..text.clean import summary

VERSION = 1
MAX_NICKNAME = 40


class Note(Struct):
    v: int = VERSION
    nickname: str = ""
    dismissed_at: float = 0.0
    reopened_at: float = 0.0
    was_cut_off: bool = False  # In a turn, before it was reopened.
    hidden_at: float = 0.0  # From the city.
    worktree: str = ""  # That `cockpit new` made for it.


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
    """Empty text removes the nickname. Returns the nickname as it is stored."""
    nickname = summary(text)
    if len(nickname) > MAX_NICKNAME:
        raise CockpitError(f"a nickname has at most {MAX_NICKNAME} characters")
    _change(session_id, nickname=nickname)
    return nickname


def note_start(session_id: str, nickname: str, worktree: str) -> None:
    _change(session_id, nickname=nickname, worktree=worktree)


def awaited_in(worktree: str) -> str:
    """Stands for the id of the next session there, for a client that chooses its ids itself."""
    return f"next{paths.file_name(worktree)}"


def claim_start(session_id: str, worktree: str) -> None:
    if files.stamp(awaiting := _path(awaited_in(worktree))) and not files.stamp(_path(session_id)):
        with suppress(OSError):  # Another view was quicker.
            os.rename(awaiting, _path(session_id))


def called(nickname: str) -> list[str]:
    """The sessions that have this nickname, ended ones too."""
    names = (name.removesuffix(".json") for name in files.names(notes_dir()))
    return [name for name in names if note_of(name).nickname.casefold() == nickname.casefold()]


def forget(session_id: str) -> None:
    """A dismissal stays, or the Sessions tab would offer to resume the session again."""
    if note_of(session_id).dismissed_at:
        _change(session_id, nickname="", worktree="")
    else:
        files.remove(_path(session_id))


def dismiss(session_id: str, now: float) -> None:
    _change(session_id, dismissed_at=now)


def hide(session_id: str, now: float) -> None:
    _change(session_id, hidden_at=now)


def note_reopening(session_id: str, now: float, was_cut_off: bool = False) -> None:
    _change(session_id, reopened_at=now, was_cut_off=was_cut_off)
