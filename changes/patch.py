"""A change to one file, known by the whole file before and after, and applied to the file as it is now."""

import stat
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ..system.contents import Content
from ..system.git.hunks import Hunk, grouped, hunk_of
from ..system.line_diff import Block, differing, places_in

Replacement = tuple[int, int, list[bytes]]  # A range of lines, and what takes its place.


class Applied(NamedTuple):
    content: Content | None
    hunks: set[int]  # Those that changed something.
    clashes: list[int]  # The lines at which the file is not as the change needs it. 0 is the whole file.


class Later(NamedTuple):
    """The lines that the same session added and removed afterwards, as `key_of` gives them."""

    added: set[bytes]
    removed: set[bytes]


def key_of(line: bytes) -> bytes:
    """A line as the client's own patches have it: with no end, and with two spaces for each leading tab."""
    text = line.lstrip(b"\t")
    return b"  " * (len(line) - len(text)) + text.rstrip(b"\r\n")


def encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def replaced(content: Content, replacements: list[Replacement]) -> Content:
    lines = content.lines()
    for start, end, new in sorted(replacements, key=lambda each: each[:2])[::-1]:
        lines[start:end] = new
    return content.with_lines(lines)


def is_same(one: Content | None, other: Content | None) -> bool:
    """Whatever their permissions."""
    return (one and (one.data, one.is_link)) == (other and (other.data, other.is_link))


def _bare(lines: list[bytes]) -> list[bytes]:
    return [line.removesuffix(b"\n") for line in lines]


def _shown(lines: list[bytes]) -> list[str]:
    return [line.decode("utf-8-sig", "replace") for line in _bare(lines)]


class Patch:
    def __init__(
        self, before: Content | None, after: Content | None, shown: list[Hunk] | None = None
    ) -> None:
        """Its hunks are numbered as those in `shown`, if the user sees it by another program's diff."""
        self.before, self.after, self._shown = before, after, shown
        self.is_binary = any(each and each.is_binary for each in (before, after))

    @cached_property
    def _lines(self) -> tuple[list[bytes], list[bytes]]:
        old, new = (each.lines() if each and not self.is_binary else [] for each in (self.before, self.after))
        return old, new

    @cached_property
    def _groups(self) -> list[list[Block]]:
        return grouped(differing(*self._lines))

    @cached_property
    def hunks(self) -> list[Hunk]:
        old, new = map(_shown, self._lines)
        return [hunk_of(old, new, group) for group in self._groups]

    @cached_property
    def counts(self) -> tuple[int, int]:
        """The lines added and removed."""
        blocks = [block for group in self._groups for block in group]
        added = sum(each.new_end - each.new_start for each in blocks)
        return added, sum(each.old_end - each.old_start for each in blocks)

    @cached_property
    def _blocks(self) -> dict[Block, int]:
        """Each with the number of its hunk."""
        if not self._shown or len(self._shown) == len(self._groups):
            return {block: number for number, group in enumerate(self._groups) for block in group}
        old, new = self._lines
        hunks = [
            ({key_of(encoded(line[1:])) for line in hunk.lines if line[:1] != " "}, hunk.new_start or 0)
            for hunk in self._shown
        ]

        def likest(block: Block) -> int:
            own = {*map(key_of, old[block.old_start : block.old_end] + new[block.new_start : block.new_end])}
            ranks = [(len(own & lines), -abs(start - block.new_start)) for lines, start in hunks]
            return ranks.index(max(ranks))

        return {block: likest(block) for group in self._groups for block in group}

    @property
    def is_by_lines(self) -> bool:
        return all(each and each.is_text for each in (self.before, self.after))

    def apply(self, now: Content | None, only: Collection[int] | None = None, back: bool = False) -> Applied:
        """Makes the change, or takes it `back`. `only` these hunks leaves the permissions as they are."""
        source, target = (self.after, self.before) if back else (self.before, self.after)
        if not (self.is_by_lines and now and now.is_text):
            if not is_same(now, source) and not is_same(now, target):
                return Applied(now, set(), [0])
            found = Applied(target, set[int]() if is_same(now, target) else {0}, [])
        elif is_same(now, source) and only is None:
            found = Applied(target, set(self._blocks.values()), [])
        else:
            found = Applied(now, set(), []) if is_same(now, target) else self._by_lines(now, only, back)
        if not (now and source and target and found.content):
            return found
        if now.is_link or source.is_link or target.is_link:
            return found
        bits = stat.S_IMODE(source.mode ^ target.mode) if only is None else 0
        return found._replace(content=Content(found.content.data, now.mode & ~bits | target.mode & bits))

    def _by_lines(self, now: Content, only: Collection[int] | None, back: bool) -> Applied:
        source, target = self._lines[::-1] if back else self._lines
        lines = _bare(now.lines())
        # With the file's start and end as lines of their own, every block has two neighbours.
        places = [-1, *places_in(_bare(source), lines), len(lines)]
        replacements, hunks, clashes = list[Replacement](), set[int](), list[int]()
        for block, number in self._blocks.items():
            if only is not None and number not in only:
                continue
            start, end, *span = block.swapped() if back else block
            wanted, own = target[span[0] : span[1]], places[start + 1 : end + 1]
            above, below = places[start], places[end + 1]
            at = own[0] if own else below if above is None else above + 1
            if (
                above is not None
                and below is not None
                and lines[above + 1 : below] == _bare(wanted) != _bare(source[start:end])
            ):
                continue  # It is as wanted already.
            if at is not None and own == list(range(at, at + len(own))):
                replacements.append((at, at + len(own), wanted))
                hunks.add(number)
            else:
                clashes.append(_first_other_line(places, start, end))
        return Applied(replaced(now, replacements), hunks, clashes)

    def put_back(self, now: Content | None, only: Collection[int], later: Later) -> Applied:
        """Brings back what the change did and others have overwritten. No line of theirs is removed."""
        if not (self.after and self.after.is_text and now and now.is_text) or self.is_binary:
            is_lost = self.after and (now is None or is_same(now, self.before)) and not any(later)
            return Applied(self.after, {0}, []) if is_lost else Applied(now, set(), [])
        lines, hunks = now.lines(), set[int]()
        replacements = list(self._mended(lines, only, later, hunks))
        return Applied(replaced(now, replacements), hunks, [])

    def _mended(
        self, lines: list[bytes], only: Collection[int], later: Later, hunks: set[int]
    ) -> Iterator[Replacement]:
        old, new = self._lines
        blocks = [(block, number) for block, number in self._blocks.items() if number in only]
        for start, end, at, until in differing([*map(key_of, new)], [*map(key_of, lines)]):
            near = [each for each in blocks if each[0].new_start <= end and start <= each[0].new_end]
            # By their text, since two diffs can pick different ones of several equal lines.
            added = {key_of(each): n for block, n in near for each in new[block.new_start : block.new_end]}
            removed = {key_of(each): n for block, n in near for each in old[block.old_start : block.old_end]}
            stays, goes = added.keys() - later.removed, removed.keys() - later.added
            lost = [each for each in new[start:end] if key_of(each) in stays]
            revived = {index for index in range(at, until) if key_of(lines[index]) in goes}
            found = {added[key_of(each)] for each in lost if each.strip()}
            found |= {removed[key_of(lines[index])] for index in revived if lines[index].strip()}
            if found:
                hunks |= found
                place = min(revived, default=at)
                theirs = [lines[index] for index in range(place, until) if index not in revived]
                yield place, until, lost + theirs


def _first_other_line(places: list[int | None], start: int, end: int) -> int:
    """The number of the first line in or beside the block that someone else has changed."""
    last = next(each for each in reversed(places[: start + 1]) if each is not None)
    for place in places[start + 1 : end + 1]:
        if place is None or (place != last + 1 and place != places[start + 1]):
            break
        last = place
    return last + 2
