"""An edit that is known only by the client's hunks. Its lines are found again by those around them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from ..system.contents import Content
from ..system.git.hunks import Hunk
from .patch import Applied, Later, Replacement, encoded, key_of, replaced


class _Side(NamedTuple):
    lines: list[bytes]
    at: int  # Their index in the file, at the time.


class _Piece(NamedTuple):
    hunk: int
    old: _Side
    new: _Side
    above: list[bytes]
    below: list[bytes]


def _pieces(number: int, hunk: Hunk) -> Iterator[_Piece]:
    runs = [list(run) for _, run in groupby(hunk.lines, lambda line: line[:1] in ("", " "))]
    old_at, new_at = max(0, (hunk.old_start or 0) - 1), max(0, (hunk.new_start or 0) - 1)

    def texts(index: int, but: str = "") -> list[bytes]:
        run = runs[index] if 0 <= index < len(runs) else []
        return [key_of(encoded(line[1:])) for line in run if not (but and line.startswith(but))]

    for index, run in enumerate(runs):
        old, new = texts(index, "+"), texts(index, "-")
        if run[0][:1] in ("+", "-"):
            yield _Piece(number, _Side(old, old_at), _Side(new, new_at), texts(index - 1), texts(index + 1))
        old_at, new_at = old_at + len(old), new_at + len(new)


class _File:
    def __init__(self, content: Content) -> None:
        self.content, self.lines = content, content.lines()
        self.keys = [*map(key_of, self.lines)]
        self.places = defaultdict[bytes, list[int]](list)
        for index, key in enumerate(self.keys):
            self.places[key].append(index)

    def find(self, piece: _Piece, side: _Side) -> tuple[int, int | None]:
        """On how many sides the best place fits, and that place. None if several fit as well."""
        keys, size, above, below = self.keys, len(side.lines), piece.above, piece.below

        def fit(at: int) -> int:
            if not 0 <= at <= len(keys) - size or keys[at : at + size] != side.lines:
                return 0
            # A hunk has no lines on one side only at the file's edge.
            over = keys[max(0, at - len(above)) : at] == above if above else at == 0
            under = keys[at + size : at + size + len(below)] == below if below else at + size == len(keys)
            return over + under

        starts = {index + 1 for index in self.places[above[-1]]} if above else {0}
        starts |= {index - size for index in self.places[below[0]]} if below else {len(keys) - size}
        fits = {at: fit(at) for at in starts}
        best = max(fits.values(), default=0)
        found = [at for at in fits if fits[at] == best > 0]
        return best, found[0] if len(found) == 1 else side.at if side.at in found else None

    def spelled(self, lines: list[bytes], start: int, end: int, known: dict[bytes, bytes]) -> list[bytes]:
        """With the file's line ends. A line that is not `known` is indented as the nearest one is."""
        nearby = range(max(0, start - 50), min(len(self.lines), end + 50))
        nearest = sorted(nearby, key=lambda index: (not start <= index < end, abs(index - start)))
        indents = (self.lines[index][:1] for index in nearest if self.keys[index].startswith(b"  "))
        tab = b"\t" if next(indents, b"") == b"\t" else b"  "
        depths = ((len(line) - len(line.lstrip(b" "))) // 2 for line in lines)
        lines = [
            known.get(line, tab * depth + line[2 * depth :])
            for depth, line in zip(depths, lines, strict=True)
        ]
        return [line + self.content.line_end for line in lines]


class Fragments:
    def __init__(self, hunks: list[Hunk], old: str = "", new: str = "") -> None:
        """The `old` and `new` passages have what the hunks lack: tabs, and whether the last line ends."""
        self._passages = (encoded(old), encoded(new))
        self._pieces = [piece for number, hunk in enumerate(hunks) for piece in _pieces(number, hunk)]

    def apply(self, now: Content | None, only: Collection[int] | None = None, back: bool = False) -> Applied:
        if not (now and now.is_text):
            return Applied(now, set(), [0])
        file, replacements, hunks, clashes = _File(now), list[Replacement](), set[int](), list[int]()
        for piece in self._pieces:
            source, target = (piece.new, piece.old) if back else (piece.old, piece.new)
            fit, at = file.find(piece, source)
            if (only is not None and piece.hunk not in only) or file.find(piece, target)[0] > fit:
                continue
            end = (at or 0) + len(source.lines)
            if at is None or any(start < end and at < until for start, until, _ in replacements):
                clashes.append(source.at + 1)
            else:
                replacements.append((at, end, self._lines_for(file, target, at, end, back)))
                hunks.add(piece.hunk)
        return Applied(replaced(now, replacements), hunks, clashes)

    def _lines_for(self, file: _File, target: _Side, start: int, end: int, back: bool) -> list[bytes]:
        replaced_text, text = self._passages[::-1] if back else self._passages
        known = {key_of(line): line for line in text.replace(b"\r\n", b"\n").split(b"\n")}
        lines = file.spelled(target.lines, start, end, known)
        if lines and file.lines and end == len(file.lines):
            ends = file.lines[-1].endswith(b"\n")
            if replaced_text and file.content.data.replace(b"\r\n", b"\n").endswith(replaced_text) and text:
                ends = text.endswith(b"\n")
            lines[-1] = lines[-1] if ends else lines[-1].rstrip(b"\r\n")
        return lines

    def put_back(self, now: Content | None, only: Collection[int], later: Later) -> Applied:
        """A hunk whose lines are gone and whose place cannot be found is a clash."""
        if not (now and now.is_text):
            return Applied(now, set(), [])
        file, lost = _File(now), set[int]()
        for piece in self._pieces:
            if later.removed.isdisjoint(piece.new.lines) and later.added.isdisjoint(piece.old.lines):
                is_gone = any(line.strip() and not file.places[line] for line in piece.new.lines)
                if is_gone or file.find(piece, piece.old)[0] > file.find(piece, piece.new)[0]:
                    lost.add(piece.hunk)
        lost.intersection_update(only)
        return self.apply(now, lost)._replace(hunks=lost)
