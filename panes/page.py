"""A tab or a detail: a view of the session as rows. One shared loop scrolls, selects and paints them."""

from collections.abc import Callable
from dataclasses import dataclass

from ..state.codec import Json
from .line import Line, Span
from .scene import Scene


@dataclass(slots=True)
class Row:
    """Rows with one key are selected together. A function is called only when its row is in view."""

    content: Line | Callable[[], Line]
    key: str = ""

    def line(self) -> Line:
        return self.content() if callable(self.content) else self.content


BLANK = Row([])


@dataclass(frozen=True)
class Key:
    name: str
    label: str
    act: Callable[[str], str | None]  # Is given the selected row's key, and may name the one to select.
    hinted: bool = True  # In the footer, besides the help.


@dataclass
class Question:
    """A line of text that is being typed in the footer."""

    label: str
    text: str
    answer: Callable[[str], object]


class Sheet:
    """Rows, of anything."""

    title = ""
    filters_itself = False  # Otherwise the rows that hold the filter's text are the ones that stay.
    is_table = False  # It takes the whole width, and one of its rows is always selected.

    def __init__(self) -> None:
        self.filter = ""
        self.most: int | None = None  # For a first frame, a long list may stop after so many items.
        self.height: int | None = None  # As a preview: how many rows show.
        self.said: Span | None = None  # For the footer.
        self.question: Question | None = None
        self.is_done = False  # A popup has served its purpose.

    def rows(self, width: int) -> list[Row]:
        raise NotImplementedError

    def stamp(self) -> object:
        """The rows are made again when this changes, and after any of the page's own keys."""
        return None

    def own_keys(self) -> list[Key]:
        return []

    def open(self, key: str) -> "Sheet | None":
        return None

    def preview(self, key: str) -> "Sheet | None":
        """What is shown beside the rows, or below them, while this one is selected."""
        return None

    def default_key(self) -> str:
        """What counts as selected until something is. Empty for the first row in view."""
        return ""

    def text(self, key: str) -> str:
        """What `y` copies. Empty for the selected rows as they are drawn."""
        return ""

    def file(self, key: str) -> tuple[str, int] | None:
        """The path and the line that `e` opens."""
        return None

    def matches(self, *texts: str) -> bool:
        words = self.filter.casefold().split()
        haystack = " ".join(texts).casefold() if words else ""
        return all(word in haystack for word in words)


class Page(Sheet):
    """Of one session."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene

    def stamp(self) -> object:
        return self.scene.session.version


class Tab(Page):
    color = "blue"
    filters_itself = True

    def data(self) -> Json:
        """For `--json`."""
        raise NotImplementedError


def chip(label: str, key: str, is_on: bool, color: str) -> Span:
    """A choice that a key or a click makes."""
    return Span(f" {label} ", f"chip-{color}" if is_on else "soft", key)
