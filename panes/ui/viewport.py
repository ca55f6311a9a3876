"""A page on the screen: how far it is scrolled, and what is selected."""

from msgspec import Struct

from ...state.log import log
from .line import Line, Span, failure, filled, fit, padded, plain, shown
from .page import BLANK, Page, Row
from .widgets import note

_MARGINS = 2  # The selection's mark on the left, and the scroll bar on the right.
_STEP = 3


class Viewport(Struct, eq=False):
    page: Page
    rows: list[Row] = []
    top: int = 0
    height: int = 1
    selected: str = ""
    is_chosen: bool = False  # Whether the user has selected a row. Until then, a table selects its first.
    _extents: dict[str, tuple[int, int]] = {}  # By key: the first row, and the row after the last.
    _made_for: object = None

    def invalidate(self) -> None:
        self._made_for = None

    def prepare(self, width: int) -> None:
        """Rebuilds the rows if they are out of date. The rows in view keep their place on the screen."""
        page, inner = self.page, max(18, width - _MARGINS)
        anchor = self.selected if self._is_in_view(self.selected) else next(iter(self._keys_in_view()), "")
        try:
            if (signature := (inner, page.filter, page.stamp())) == self._made_for:
                return
            self._made_for, rows = signature, page.rows(inner)
            if page.filter and not page.filters_itself:
                rows = [row for row in rows if page.matches(plain(row.line()))]
                rows = rows or note("Nothing matches.", inner)
        except Exception as error:
            log("pane", error)
            problem = f"✗ This page failed: {shown(repr(error))}. `cockpit doctor` has the place."
            rows = note(problem, inner, "red")
        before, was_in_view = self._extents, self._is_in_view(self.selected)
        self.rows, self._extents = rows, {}
        for index, row in enumerate(rows):
            if row.key:
                self._extents[row.key] = (self._extents.get(row.key, (index,))[0], index + 1)
        if anchor in self._extents and self.top:  # At the very top, new rows come into view.
            self.top += self._extents[anchor][0] - before[anchor][0]
        if self.selected and self.selected not in self._extents:
            was_at = before.get(self.selected, (0,))[0]
            distances = {key: abs(first - was_at) for key, (first, _) in self._extents.items()}
            self.selected = min(distances, key=distances.__getitem__, default="")
        if page.is_table and not (self.is_chosen and self.selected):
            self.selected = page.default_key()
        elif was_in_view:
            self._reveal()

    def _is_in_view(self, key: str) -> bool:
        first, end = self._extents.get(key, (-1, -1))
        return end > self.top and first < self.top + self.height

    def _keys_in_view(self) -> list[str]:
        return [row.key for row in self.rows[self.top : self.top + self.height] if row.key]

    def _reveal(self) -> None:
        if self.selected in self._extents:
            first, end = self._extents[self.selected]
            self.top = min(first, max(self.top, end - self.height))

    def select(self, key: str) -> None:
        self.selected, self.is_chosen = key, True
        self._reveal()

    def scroll(self, rows: int) -> None:
        self.top = max(0, min(self.top + rows, len(self.rows) - self.height))

    def page_by(self, rows: int) -> None:
        """Scrolls, and takes the selection along."""
        before = self.top
        self.scroll(rows)
        keys = self._keys_in_view()
        at_end = self.top == before or abs(rows) > self.height
        if keys and (at_end or not self._is_in_view(self.selected)):
            self.selected, self.is_chosen = keys[-1] if (rows > 0) == at_end else keys[0], True

    def step(self, direction: int) -> None:
        """Moves to the next selectable row. Text on the way is scrolled through, never jumped over."""
        bottom = min(len(self.rows), self.top + self.height)
        start = self.top if direction > 0 else bottom - 1
        if self._is_in_view(self.selected):
            first, end = self._extents[self.selected]
            start = end if direction > 0 else first - 1
        stop = min(len(self.rows), bottom + _STEP) if direction > 0 else max(-1, self.top - _STEP - 1)
        if key := next(filter(None, (self.rows[index].key for index in range(start, stop, direction))), ""):
            self.select(key)
        else:
            self.scroll(direction * _STEP)

    @property
    def has_choices(self) -> bool:
        return bool(self._extents)

    def target(self) -> str:
        """The key of the row that Enter acts on."""
        return self.selected or self.page.default_key() or next(iter(self._keys_in_view()), "")

    def key_at(self, row: int) -> str:
        return self.rows[self.top + row].key if 0 <= self.top + row < len(self.rows) else ""

    def selected_text(self) -> str:
        first, end = self._extents.get(self.selected, (0, len(self.rows)))
        return "\n".join(plain(row.line()).rstrip() for row in self.rows[first:end])

    def lines(self, width: int, height: int) -> list[Line]:
        """Exactly `height` lines of exactly `width` cells."""
        self.prepare(width)
        if height != self.height:
            was_in_view, self.height = self._is_in_view(self.selected), height
            if was_in_view:
                self._reveal()
        self.scroll(0)
        count = len(self.rows)
        size = max(1, height * height // count) if count > height else 0
        start = self.top * (height - size) // (count - height) if size else 0
        rows = self.rows[self.top : self.top + height]
        return [
            [*self._line(row, width), Span("▕" if start <= index < start + size else " ", "soft")]
            for index, row in enumerate([*rows, *[BLANK] * (height - len(rows))])
        ]

    def _line(self, row: Row, width: int) -> Line:
        try:
            line = row.line()
        except Exception as error:
            log("pane", error)
            line = [failure(repr(error))]
        if not row.key or row.key != self.selected:
            return padded([Span(" "), *fit(line, width - _MARGINS)], width - 1)
        return [Span("▌", "blue on-selected"), *filled(line, width - _MARGINS, "selected")]
