"""A session's requests by their keys, at 56 bytes each. Any of them may be repeated, however old."""

import struct
from array import array
from collections.abc import Hashable, Iterator, MutableMapping
from typing import TypeVar

from ...cost.dedupe import Counted
from .key_set import KeySet

Owner = TypeVar("Owner", bound=Hashable)
_ROW = struct.Struct("=dIH BIIIIIBII")  # The time, the rank, the owner's number, and FIGURES.
_PAGE_BYTES = 64 * _ROW.size  # One growing buffer for each session would leave the heap full of holes.


class PackedRequests(MutableMapping[int, Counted[Owner]]):
    """Each owner is kept once and for good, so there should be few."""

    def __init__(self) -> None:
        self._keys, self._starts = KeySet(), array("I")  # Where each key's row is, in the order of the keys.
        self._pages: list[bytearray] = []
        self._end = 0
        self._free: list[int] = []  # The starts of rows that were deleted.
        self._owners: list[Owner] = []
        self._numbers: dict[Owner, int] = {}
        self._oversized: dict[int, Counted[Owner]] = {}  # Those with a figure that fits in no row.

    def __getitem__(self, key: int) -> Counted[Owner]:
        if (index := self._keys.index(key)) is None:
            raise KeyError(key)
        if key in self._oversized:
            return self._oversized[key]
        page, start = divmod(self._starts[index], _PAGE_BYTES)
        row = _ROW.unpack_from(self._pages[page], start)
        number: int = row[2]
        return Counted(row[0], row[1], self._owners[number], row[3:])

    def __setitem__(self, key: int, request: Counted[Owner]) -> None:
        if (number := self._numbers.setdefault(request.owner, len(self._owners))) == len(self._owners):
            self._owners.append(request.owner)
        index, is_new = self._keys.place(key)
        if is_new:
            self._starts.insert(index, self._free.pop() if self._free else self._new_start())
        try:
            row = _ROW.pack(request.at, request.rank, number, *request.figures)
            self._oversized.pop(key, None)
        except struct.error:
            row, self._oversized[key] = bytes(_ROW.size), request
        page, start = divmod(self._starts[index], _PAGE_BYTES)
        self._pages[page][start : start + _ROW.size] = row

    def _new_start(self) -> int:
        start, self._end = self._end, self._end + _ROW.size
        if not start % _PAGE_BYTES:
            self._pages.append(bytearray(_PAGE_BYTES))
        return start

    def __delitem__(self, key: int) -> None:
        if (index := self._keys.index(key)) is None:
            raise KeyError(key)
        self._keys.remove_at(index)
        self._free.append(self._starts.pop(index))
        self._oversized.pop(key, None)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
