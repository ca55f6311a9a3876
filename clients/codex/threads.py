"""A thread that Codex has loaded, and whether it is in a turn."""

import math

from ...cost.request import Request
from ...state import files
from ...system.jsonl import Rewritten
from ..records import EVENTS, Cursor, File, Input, Record, Reply, RunEnd, ToolStart
from . import rollouts
from .reader import RolloutReader

_FIRST_BYTES, _HEAD_BYTES = 128 << 10, 1 << 20


class Thread:
    def __init__(self, folder: str, name: str, loaded_at: float) -> None:
        self.id, self.loaded_at, self._folder = name, loaded_at, folder
        self.path = ""  # Empty until its first prompt.
        self.session, self.cwd, self.forked_from = name, "", ""
        self.is_busy, self.status_at = False, loaded_at
        self._reader: RolloutReader | None = None
        self._has_told, self._may_be_done, self._prompt = False, False, ""

    @property
    def name(self) -> str:
        """Its first prompt stands in until Codex has named it."""
        if not (named := rollouts.name_of(self._folder, self.id)) and self.path and not self._prompt:
            parts = self._read_from(0).records(_HEAD_BYTES)
            self._prompt = next((each.text for part in parts for each in part if isinstance(each, Input)), "")
        return " ".join((named or self._prompt[:300]).split())

    def catch_up(self) -> None:
        if not self.path:
            if not (heading := rollouts.heading_of(path := rollouts.path_of(self._folder, self.id, False))):
                return
            self.path, self.cwd, self.forked_from = path, heading.cwd, heading.forked_from_id or ""
            self.session = rollouts.identified(self._folder, File("main", path, self.id)).session
        try:
            self._follow(_FIRST_BYTES)
        except Rewritten:
            self._reader = None

    def _read_from(self, offset: int) -> RolloutReader:
        return RolloutReader(self._folder, File("agent", self.path, self.id), Cursor(offset, None), EVENTS)

    def _follow(self, first_bytes: int) -> None:
        start = 0 if self._reader else max(0, files.size(self.path) - first_bytes)
        self._reader = self._reader or self._read_from(start)
        for part in self._reader.records(math.inf) if self._reader.has_changed() else ():
            for record in part:
                self._add(record)
        if start and not self._has_told:
            self._reader = None
            self._follow(8 * first_bytes)

    def _add(self, record: Record) -> None:
        """A command can end after its turn, so a call says nothing. An early client writes no turn's end."""
        match record:
            case Input(kind="person" | "message" | "queued"):
                self._set(True, record.at)
            case Request() if not self._may_be_done:
                self._set(True, record.at)
            case ToolStart() if self._may_be_done:
                self._set(True, record.at)
            case RunEnd():
                self._set(False, record.at)
            case Reply(ending="unsure"):
                self._set(False, record.at)
                self._may_be_done = True
            case _:
                pass

    def _set(self, is_busy: bool, at: float) -> None:
        """A turn that a crash cut off does not go on when the thread is loaded again."""
        self._has_told, self._may_be_done = True, False
        if is_busy != self.is_busy and at > self.loaded_at:
            self.is_busy, self.status_at = is_busy, at
