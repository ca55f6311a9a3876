"""The server's time zone. The page shows its days and hours in it, as the terminal and the history do."""

import time
from bisect import bisect_left
from itertools import pairwise

from ..state.codec import Json
from ..text.times import iso

_WEEK_S = 7 * 86400
_WEEKS_BACK, _WEEKS_AHEAD = 520, 104


def _offset_s(at: int) -> int:
    return time.localtime(at).tm_gmtoff


def _change_between(start: int, end: int) -> int:
    return start + bisect_left(range(start, end), True, key=lambda at: _offset_s(at) == _offset_s(end))


def utc_offsets(now: float) -> list[Json]:
    """Each offset, and when it began. A browser knows a zone only by its name, which `TZ` need not give."""
    weeks = range(int(now) - _WEEKS_BACK * _WEEK_S, int(now) + _WEEKS_AHEAD * _WEEK_S, _WEEK_S)
    changes = (
        _change_between(one, other) for one, other in pairwise(weeks) if _offset_s(one) != _offset_s(other)
    )
    return [{"since": iso(at), "offset_s": _offset_s(at)} for at in (weeks[0], *changes)]
