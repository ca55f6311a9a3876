"""Which files a session and its agents have read or written, and who is at one now."""

from collections.abc import Iterable

from msgspec import Struct

from ..sources.transcripts.tools import EDIT_TOOLS
from .bash_files import Touch, files_of
from .edits import absolute
from .records import Call

GLOW_S = 8.0


class Touched(Struct, gc=False):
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
    return [(absolute(path, call.cwd), call.tool in EDIT_TOOLS)]


Files = dict[str, Touched]  # By absolute path.


def touched_by(calls: Iterable[Call]) -> Files:
    found: Files = {}
    for call in calls:
        for path, wrote in _touches(call):
            one = Touched(call, wrote, int(not wrote), int(wrote), call.tool not in ("Bash", "Grep"))
            found[path] = _both(found[path], one) if path in found else one
    return found


def _both(one: Touched, other: Touched) -> Touched:
    is_later = (_is_open(other.last), _ended_at(other.last)) >= (_is_open(one.last), _ended_at(one.last))
    last = other if is_later else one
    reads, writes = one.reads + other.reads, one.writes + other.writes
    return Touched(last.last, last.last_wrote, reads, writes, one.is_sure or other.is_sure)


def merged(first: Files, second: Files) -> Files:
    """Quick when the second is small."""
    return first | {
        path: _both(first[path], each) if path in first else each for path, each in second.items()
    }
