"""What every diff of one file has: lines that take comments, and hunks that can be undone."""

import os
from collections.abc import Mapping

from ...actions.undo_plan import Plan
from ...changes.review import Comment, Review
from ...changes.work import Work
from ...config.errors import CockpitError
from ...sessions.detail.changed_files import ChangedFile
from ...system.git.hunks import Hunk, cut_to
from ...text.numbers import counted
from ..background import Outcome
from ..page_data import PageData
from ..reviewing import Reviewing
from ..rows.comments import comment_rows, last_row_in, place_in
from ..rows.file_tree import title_row
from ..rows.hunk import MAX_LINES, Spot, hunk_rows, spot_of
from ..tab import SessionPage
from ..ui.line import Span
from ..ui.page import Key, Row
from ..ui.syntax import Colorer, colorer_for
from ..ui.widgets import note


class DiffPage(SessionPage):
    title = "Diff"
    is_part = False  # Of another page, which has no review keys.

    def __init__(self, data: PageData, path: str) -> None:
        super().__init__(data)
        self.path, self._reviewing = path, Reviewing(self, data)
        self._hunks: dict[int, list[Hunk]] = {}  # By section, whole.
        self._room = MAX_LINES
        self._comments: dict[str, Comment] = {}  # By key: those that are still to be drawn.

    def _colorer(self) -> Outcome[Colorer | None]:
        name = os.path.splitext(self.path)[1] or os.path.basename(self.path)
        return self.data.background.get(f"syntax {name}", None, lambda _: colorer_for(self.path))

    def _own_comments(self) -> dict[str, Comment]:
        own = (each for each in self.data.review.comments if each.path == self.path and not self.is_part)
        return {f"comment:{number}": each for number, each in enumerate(own)}

    def stamp(self) -> object:
        review = self.data.review
        return self._colorer().serial, review, review.is_seen(self.path)

    def rows(self, width: int) -> list[Row]:
        self._hunks, self._room, self._comments = {}, MAX_LINES, self._own_comments()
        file, body = self._body(width)
        rows = (
            [title_row(file.letter, self.data.relative(self.path), file.added, file.removed, width)]
            if file
            else []
        )
        if self.data.review.is_seen(self.path) and not self.is_part:
            rows.append(Row([Span("✓ seen", "green")]))
        elsewhere = (
            row for key, each in self._comments.items() for row in comment_rows(each, key, width, True)
        )
        return [*rows, *elsewhere, *body]

    def _body(self, width: int) -> tuple[ChangedFile | None, list[Row]]:
        raise NotImplementedError

    def _drawn(
        self, hunks: list[Hunk], width: int, section: int = 0, labels: Mapping[int, Span] = {}
    ) -> list[Row]:
        """The hunks' rows, as far as the page's MAX_LINES allow. A label stands above its hunk."""
        self._hunks[section], (kept, left_out) = hunks, cut_to(hunks, self._room)
        self._room -= sum(len(hunk.lines) for hunk in kept)
        rows = hunk_rows(kept, self.path, self._colorer().value, width, section)
        if labels or self._comments:
            rows = self._annotated(rows, kept, dict(labels), width)
        if left_out:
            rows += note(f"… {counted(left_out, 'more line')}. Press e to open the file.", width)
        return rows

    def _annotated(
        self, drawn: list[Row], hunks: list[Hunk], labels: dict[int, Span], width: int
    ) -> list[Row]:
        under: dict[tuple[int, int], list[Row]] = {}
        for key, comment in list(self._comments.items()):
            for number, hunk in enumerate(hunks):
                if key in self._comments and (last := last_row_in(hunk, comment)) is not None:
                    under.setdefault((number, last), []).extend(
                        comment_rows(self._comments.pop(key), key, width, False)
                    )
        rows: list[Row] = []
        for row, following in zip(drawn, [*drawn[1:], Row([])], strict=False):
            spot = spot_of(row.key)
            if spot and (label := labels.pop(spot.hunk, None)):
                rows += note(label.text, width, label.style)
            rows.append(row)
            if spot and following.key != row.key:
                rows += under.get((spot.hunk, spot.row), [])
        return rows

    def own_keys(self) -> list[Key]:
        return [
            Key("c", "comment", self._comment_on_line),
            Key("u", "undo hunk", self._undo),
            Key("m", "seen", self._toggle_seen),
            *self._reviewing.keys(),
            Key("C", "comment on hunk", self._comment_on_hunk),
        ]

    def _toggle_seen(self, _selected: str) -> None:
        self._reviewing.toggle_seen(self.path)

    def _spot(self, selected: str) -> tuple[Spot, Hunk]:
        """With nothing selected, a diff's only hunk is meant."""
        every = [(section, number) for section, hunks in self._hunks.items() for number in range(len(hunks))]
        spot = spot_of(selected) or (Spot(*every[0], 0, 0) if len(every) == 1 else None)
        if not spot or spot[:2] not in every:
            raise CockpitError("select a line first, with ↑ and ↓")
        return spot, self._hunks[spot.section][spot.hunk]

    def _comment_on_line(self, selected: str) -> None:
        place = self._own_comments().get(selected) or Comment(self.path, 0, [])
        if spot_of(selected):
            spot, hunk = self._spot(selected)
            place = place_in(hunk, range(spot.row, spot.row + 1), self.path)
        self._reviewing.ask_for_comment(place)

    def _comment_on_hunk(self, selected: str) -> None:
        hunk = self._spot(selected)[1]
        changed = [row for row, line in enumerate(hunk.lines) if line[:1] in ("+", "-")] or [0]
        self._reviewing.ask_for_comment(place_in(hunk, range(changed[0], changed[-1] + 1), self.path))

    def _undo(self, selected: str) -> None:
        if any(self._hunks.values()):
            spot, hunk = self._spot(selected)
            self._reviewing.propose(lambda work, review: self._plan(work, review, spot, hunk))
        else:
            self._reviewing.undo_file(self.path)

    def _plan(self, work: Work, review: Review, spot: Spot, hunk: Hunk) -> Plan:
        raise NotImplementedError

    def file(self, key: str) -> tuple[str, int] | None:
        """The selected line, or else the first line that changed."""
        if spot := spot_of(key):
            return self.path, spot.line
        placed = (hunk.first_changed for hunks in self._hunks.values() for hunk in hunks)
        return self.path, next(filter(None, placed), 1)

    def text(self, key: str) -> str:
        return f"{self.data.relative(self.path)}:{(self.file(key) or ('', 1))[1]}"
