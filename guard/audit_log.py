"""The log of the user's changes to the rules and of what the guard did: time, reason and outcome."""

import time
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

from ..config import paths
from ..state import files
from ..state.log import log
from ..system.jsonl import Lines, Rewritten
from ..system.versioned_json import is_newer
from ..text.clean import summary

VERSION = 1


class Entry(Struct):
    t: float
    action: str
    reason: str
    outcome: str
    sessions: list[str] = []  # Empty for an entry that concerns no particular session.
    v: int = VERSION


def record(action: str, reason: str, outcome: str, sessions: Iterable[str] = ()) -> None:
    """Never raises: a full disk must not prevent the action that is being logged."""
    named = list(filter(None, sessions))
    entry = Entry(round(time.time(), 3), action, summary(reason, 400), summary(outcome, 2000), named)
    try:
        files.append(paths.actions_log(), b"\n" + msgspec.json.encode(entry) + b"\n")
    except OSError as error:
        log("budget", error)


class Reader:
    def __init__(self) -> None:
        self._lines, self._entries = Lines(paths.actions_log()), list[Entry]()

    def entries(self) -> list[Entry]:
        """All entries, oldest first."""
        try:
            lines = list(self._lines.new())
        except Rewritten:
            self._lines, self._entries = Lines(paths.actions_log()), []
            lines = list(self._lines.new())
        for _, line in lines:
            with suppress(msgspec.DecodeError):  # A blank line, or a torn one.
                if is_newer(line, VERSION):
                    problem = "was written by a newer agent-cockpit, and is not read"
                    log("budget", f"some of {paths.actions_log()} {problem}")
                else:
                    self._entries.append(msgspec.json.decode(line, type=Entry))
        return self._entries
