"""Which files a session and its agents have read or written, and which are in use now."""

from collections.abc import Iterable

from msgspec import Struct

from .bash_files import Touch, files_of
from .records import ToolCall

GLOW_S = 8.0


class Touched(Struct, gc=False):
    last: ToolCall
    last_wrote: bool
    reads: int = 0
    writes: int = 0
    is_sure: bool = False  # A file tool named it. A command's word may be a folder, or nothing.

    def glow(self, now: float) -> float:
        """1 while the file is in use, falling to 0 over GLOW_S."""
        if self.last.is_open:
            return 1.0
        return min(0.999, max(0.0, 1 - (now - _ended_at(self.last)) / GLOW_S))

    def ago_s(self, now: float) -> float:
        return now - _ended_at(self.last)


def _ended_at(call: ToolCall) -> float:
    return call.at if call.task_id else call.ended_at or call.at


def _touches(call: ToolCall) -> list[Touch]:
    if call.kind == "command":  # A command that failed may have done part of its work.
        return [] if call.status == "denied" else files_of(call.subject, call.cwd)
    return [(call.path, call.kind == "edit")] if call.path and call.status in ("running", "done") else []


Files = dict[str, Touched]  # By absolute path.


def touched_by(calls: Iterable[ToolCall]) -> Files:
    found: Files = {}
    for call in calls:
        for path, wrote in _touches(call):
            one = Touched(call, wrote, int(not wrote), int(wrote), call.kind in ("read", "edit"))
            found[path] = _both(found[path], one) if path in found else one
    return found


def _both(one: Touched, other: Touched) -> Touched:
    is_later = (other.last.is_open, _ended_at(other.last)) >= (one.last.is_open, _ended_at(one.last))
    last = other if is_later else one
    reads, writes = one.reads + other.reads, one.writes + other.writes
    return Touched(last.last, last.last_wrote, reads, writes, one.is_sure or other.is_sure)


def merged(first: Files, second: Files) -> Files:
    """Quick when `second` is small."""
    both = {path: _both(first[path], second[path]) for path in second if path in first}
    return first | second | both
