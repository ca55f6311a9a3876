"""Which live sessions have uncommitted edits to one file, and which of them work together anyway."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import permutations

from ..sessions.live.watcher import Watcher
from ..sessions.notes import note_of
from ..sessions.ref import statusline_of
from ..state.keeper_state import Overlap
from ..text.clean import summary
from ..text.folders import relative
from ..text.ids import short_id
from .claims import Claims

_PATHS_KEPT = 20
LeadOf = Callable[[Watcher], Watcher | None]
Shared = Mapping[tuple[str, str], list[str]]  # By two sessions, in both orders: the files, the latest first.


def name_of_session(session_id: str) -> str:
    """A name that every command takes for it."""
    return summary(note_of(session_id).nickname or statusline_of(session_id).name or short_id(session_id), 40)


def _is_under(one: Watcher, other: Watcher) -> bool:
    """Whether a tool of `other` started `one`, or `one` is its conversation, moved to the background."""
    if not (process := one.process):
        return False
    if one.entry.job_id:
        return one.ref.client.forked_from(process) == other.id
    is_child = not one.ref.attended and process.runs_under(other.pid)
    return is_child or one.ref.client.started_by(process) == other.id


def work_together(one: Watcher, other: Watcher, lead_of: LeadOf) -> bool:
    heads = [lead_of(each) or each for each in (one, other)]
    if heads[0] is heads[1] or one.pid == other.pid != 0 or one.team == other.team != "":
        return True
    return any(_is_under(*pair) for pair in (*permutations((one, other)), *permutations(heads)))


def shared_files(claims: Mapping[str, Claims]) -> tuple[Shared, set[tuple[str, str]]]:
    """Also the pairs whose first session came to the file later."""
    by_path = defaultdict[str, list[tuple[float, str, str]]](list)
    for session, own in claims.items():
        for path, (root, at) in own.edited.items():
            by_path[path].append((at, session, relative(path, root)))
    shared, later = defaultdict[tuple[str, str], list[str]](list), set[tuple[str, str]]()
    for edits in sorted((each for each in by_path.values() if each[1:]), key=max, reverse=True):
        for one, other in permutations(edits, 2):
            if not shared[one[1], other[1]] and one > other:
                later.add((one[1], other[1]))
            shared[one[1], other[1]].append(one[2])
    return shared, later


def overlap(other: str, names: list[str], before: list[Overlap], now: float, is_later: bool) -> Overlap:
    """One that goes on keeps its start, and so its alert."""
    known = next((each for each in before if each.other == other), Overlap(since=now, is_later=is_later))
    return Overlap(
        other=other,
        name=name_of_session(other),
        paths=[summary(each, 1000) for each in names[:_PATHS_KEPT]],
        count=len(names),
        since=known.since,
        is_later=known.is_later,
    )
