"""Compares two lists of lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

# difflib takes the product of the two lengths, or more. Longer lists are first split at their unique lines.
_COMPARED_AT_ONCE, _COMPARED_AT_MOST = 100_000, 4_000_000


class Block(NamedTuple):
    """A run of lines that differ. Indexes count from 0, and an end is exclusive."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def swapped(self) -> "Block":
        return Block(self.new_start, self.new_end, self.old_start, self.old_end)


def _trimmed(old: Sequence[Hashable], new: Sequence[Hashable], span: Block) -> Block:
    old_start, old_end, new_start, new_end = span
    while old_start < old_end and new_start < new_end and old[old_start] == new[new_start]:
        old_start, new_start = old_start + 1, new_start + 1
    while old_start < old_end and new_start < new_end and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    return Block(old_start, old_end, new_start, new_end)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The most lines that each list has once, and both have in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    pairs = [(index, places[line]) for index, line in enumerate(old) if line in places]
    ends, lasts, earlier = list[int](), list[int](), list[int]()
    for number, (_, place) in enumerate(pairs):
        length = bisect_left(ends, place)
        earlier.append(lasts[length - 1] if length else -1)
        ends[length : length + 1], lasts[length : length + 1] = [place], [number]
    found, number = list[tuple[int, int]](), lasts[-1] if lasts else -1
    while number >= 0:
        found.append(pairs[number])
        number = earlier[number]
    return found[::-1]


def _between(anchors: list[tuple[int, int]], span: Block) -> Iterator[Block]:
    old_at, new_at = span.old_start, span.new_start
    for old, new in anchors:
        yield Block(old_at, span.old_start + old, new_at, span.new_start + new)
        old_at, new_at = span.old_start + old + 1, span.new_start + new + 1
    yield Block(old_at, span.old_end, new_at, span.new_end)


def differing(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Block]:
    """In order, with at least one equal line between two of them."""
    found, spans = list[Block](), [Block(0, len(old), 0, len(new))]
    while spans:
        span = _trimmed(old, new, spans.pop())
        left, right = old[span.old_start : span.old_end], new[span.new_start : span.new_end]
        work = len(left) * len(right)
        if work > _COMPARED_AT_ONCE and (anchors := _anchors(left, right)):
            spans += _between(anchors, span)
        elif 1 < work <= _COMPARED_AT_MOST:
            from difflib import SequenceMatcher  # Few keepers need it.

            matcher = SequenceMatcher(None, left, right, autojunk=work > _COMPARED_AT_ONCE)
            found += [
                Block(span.old_start + i, span.old_start + j, span.new_start + k, span.new_start + m)
                for tag, i, j, k, m in matcher.get_opcodes()
                if tag != "equal"
            ]
        elif left or right:
            found.append(span)
    return sorted(found)


def places_in(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[int | None]:
    """For each old line, its index among the new ones. None for a line that is gone."""
    places, new_at = list[int | None](), 0
    for block in [*differing(old, new), Block(len(old), len(old), len(new), len(new))]:
        places += [*range(new_at, block.new_start), *[None] * (block.old_end - block.old_start)]
        new_at = block.new_end
    return places
