"""The keys, as the footer hints at them and as `?` lists them."""

from itertools import starmap

from ..config.features import TABS
from .ui.line import GAP, Line, Span, joined, soft, wrapped
from .ui.page import Page, Row
from .ui.widgets import heading

EVERYWHERE = {
    f"1-{len(TABS)} Tab": "switch tabs",
    "↑ ↓ k j": "move",
    "PgUp PgDn": "page; also b and Space. Beside a list, they page the diff",
    "Home End": "top and bottom; also G",
    "Enter →": "open, fold or unfold",
    "Esc ← v": "back; Esc also clears the filter and the selection",
    "/": "filter",
    "0": "after following a row of Sessions: back to the session here",
    "y": "copy the command, prompt or path",
    "e": "open the file in your editor, at the line",
    "?": "this help",
    "q": "close",
    "mouse": "a click selects, another opens; the wheel scrolls",
}
_NAMES = {"KEY_LEFT": "←", "KEY_RIGHT": "→", "KEY_ENTER": "Enter", "KEY_ESCAPE": "Esc"}


def _hint(key: str, label: str) -> Line:
    press = "" if key[1:] and key not in _NAMES else key
    return [Span(_NAMES.get(key, key), "bold", press), Span(f" {label}", "soft", press)]


def hints(page: Page, is_detail: bool, has_choices: bool, width: int) -> Line:
    keys = page.own_keys()
    own = {key.shown_as or key.name: key.label for key in keys if key.hinted}
    labels = ({"KEY_ESCAPE": "back"} if is_detail else {}) | own
    if has_choices and all(key.name != "KEY_ENTER" for key in keys):
        labels["KEY_ENTER"] = "open"
    usual = ({"/": "filter"} if page.has_filter else {}) | {"y": "copy", "q": "close"}
    each = starmap(_hint, (labels | usual | labels).items())
    return [Span(" "), *joined(each, width - 10, GAP), Span("  ", "bold", "?"), *_hint("?", "help")]


class HelpPage(Page):
    title = "Help"

    def __init__(self, about: Page) -> None:
        self._about = about

    def rows(self, width: int) -> list[Row]:
        own = {key.shown_as or _NAMES.get(key.name, key.name): key.label for key in self._about.own_keys()}
        rows: list[Row] = []
        for title, keys in ((self._about.title, own), ("Everywhere", EVERYWHERE)):
            if keys:
                rows += heading(title, width)
            for name, label in keys.items():
                for index, line in enumerate(wrapped(label, width - 10)):
                    rows.append(Row([Span(("" if index else name).ljust(10), "bold blue"), soft(line)]))
        return rows[1:]
