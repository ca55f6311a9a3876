"""Which files a session and its agents have read or written, and who is at one now."""

import os
from dataclasses import dataclass

from .bash_files import Touch, files_of
from .edits import EDIT_TOOLS
from .records import Call

GLOW_S = 8.0


@dataclass(slots=True)
class Touched:
    last: Call
    last_wrote: bool
    reads: int = 0
    writes: int = 0
    is_sure: bool = False  # A file tool named it. A command's word may be a folder, or nothing.

    def glow(self, now: float) -> float:
        """1 while it is in use, falling to 0 over GLOW_S."""
        if _is_open(self.last):
            return 1.0
        return min(0.999, max(0.0, 1 - (now - _ended_at(self.last)) / GLOW_S))

    def ago_s(self, now: float) -> float:
        return now - _ended_at(self.last)


def _is_open(call: Call) -> bool:
    return call.status == "running" and not call.task_id


def _ended_at(call: Call) -> float:
    return call.at if call.task_id else call.ended_at or call.at


def _touches(call: Call) -> list[Touch]:
    if call.tool == "Bash":  # One that failed may have done a part.
        return [] if call.status == "denied" else files_of(call.subject, call.cwd)
    path = call.target if call.tool == "Grep" else call.subject if call.tool in ("Read", *EDIT_TOOLS) else ""
    if not path or call.status not in ("running", "done"):
        return []
    return [(os.path.normpath(os.path.join(call.cwd, path)), call.tool in EDIT_TOOLS)]


class Touches:
    """Keeps what it has worked out of the calls that have ended."""

    def __init__(self) -> None:
        self._settled: dict[str, Touched] = {}
        self._counted: set[str] = set()

    def of(self, calls: list[Call]) -> dict[str, Touched]:
        """By absolute path."""
        unsettled: list[Call] = []
        for call in calls:
            if call.id in self._counted:
                continue
            if call.result:
                self._counted.add(call.id)
                _count(self._settled, call, {})
            else:
                unsettled.append(call)
        present: dict[str, Touched] = {}
        for call in unsettled:
            _count(present, call, self._settled)
        return self._settled | present


def _count(into: dict[str, Touched], call: Call, earlier: dict[str, Touched]) -> None:
    for path, wrote in _touches(call):
        if path not in into:
            was = earlier.get(path) or Touched(call, wrote)
            into[path] = Touched(was.last, was.last_wrote, was.reads, was.writes, was.is_sure)
        touched = into[path]
        touched.reads, touched.writes = touched.reads + (not wrote), touched.writes + wrote
        touched.is_sure |= call.tool not in ("Bash", "Grep")
        if (_is_open(call), _ended_at(call)) >= (_is_open(touched.last), _ended_at(touched.last)):
            touched.last, touched.last_wrote = call, wrote
