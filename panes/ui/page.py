"""A page is a list of rows, and the keys that act on them. A `Viewport` scrolls and selects the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .line import Line, Span


@dataclass(slots=True)
class Row:
    """Rows that share a key are selected together. Callable content is built only while in view."""

    content: Line | Callable[[], Line]
    key: str = ""

    def line(self) -> Line:
        return self.content() if callable(self.content) else self.content


BLANK = Row([])


class Key(NamedTuple):
    name: str
    label: str
    act: Callable[[str], str | None]  # Takes the selected row's key; may return the key to select.
    hinted: bool = True  # Shown in the footer, and not only in the help.
    shown_as: str = ""  # For one of several keys that do the same, such as `1-4`.


@dataclass
class Question:
    """A text that is being typed in the footer."""

    label: str
    text: str
    answer: Callable[[str], object]
    hint: str = "Enter keeps it"


class Page:
    """The base of every tab, detail and preview."""

    title = ""
    filters_itself = False  # If False, the viewport keeps the rows that contain the filter's text.
    has_filter = True
    is_table = False  # A table takes the whole width, and always has a selected row.

    filter = ""
    max_items: int | None = None  # For the first frame, a long list may stop after so many.
    height: int | None = None  # How many rows show, if the page is a preview.
    message: Span | None = None  # To be shown in the footer.
    question: Question | None = None
    is_done = False  # Set by a key that has done its job, to close a popup.
    is_closed = False  # Set by a detail that has done its job, to go back.
    pending: Callable[[], object] | None = None  # Slow work that a key has asked for, done after painting.
    wanted_top: int | None = None  # Set by a key, to scroll to that row.
    opened: "Page | None" = None  # Set by a key, to show that page.

    def rows(self, width: int) -> list[Row]:
        raise NotImplementedError

    def stamp(self) -> object:
        """The rows are rebuilt when this value changes, and after any of the page's own keys."""
        return None

    def own_keys(self) -> list[Key]:
        return []

    def open(self, key: str) -> "Page | None":
        return None

    def preview(self, key: str) -> "Page | None":
        """The page shown beside or below the rows while the row `key` is selected."""
        return None

    def default_key(self) -> str:
        """The row to act on while nothing is selected. Empty means the first row in view."""
        return ""

    def text(self, key: str) -> str:
        """What `y` copies. Empty means the selected rows as they are drawn."""
        return ""

    def file(self, key: str) -> tuple[str, int] | None:
        """The path and the line that `e` opens."""
        return None

    def matches(self, *texts: str) -> bool:
        words = self.filter.casefold().split()
        haystack = " ".join(texts).casefold() if words else ""
        return all(word in haystack for word in words)


def chip(label: str, key: str, is_on: bool, color: str) -> Span:
    """A choice that a key or a click makes."""
    return Span(f" {label} ", f"chip-{color}" if is_on else "soft", key)
