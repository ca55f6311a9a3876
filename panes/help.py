"""The keys, as the footer hints at them and as `?` lists them."""

from ..config.settings import TABS
from .line import Line, Span, joined, soft, wrapped
from .page import Key, Row, Sheet
from .widgets import heading

EVERYWHERE = {
    f"1-{len(TABS)} Tab": "switch tabs",
    "↑ ↓ k j": "move",
    "PgUp PgDn": "page; also b and Space. Beside a list, they page the diff",
    "Home End": "top and bottom; also G",
    "Enter →": "open, fold or unfold",
    "Esc ← v": "back; Esc also clears the filter and the selection",
    "/": "filter",
    "y": "copy the command, prompt or path",
    "e": "open the file in your editor, at the line",
    "?": "this help",
    "q": "close",
    "mouse": "a click selects, another opens; the wheel scrolls",
}
_NAMES = {"KEY_LEFT": "←", "KEY_RIGHT": "→", "KEY_ENTER": "Enter"}


def hints(keys: list[Key], is_detail: bool, has_choices: bool, width: int) -> Line:
    pairs = [("Esc", "back", "KEY_ESCAPE")] if is_detail else []
    pairs += [(_NAMES.get(key.name, key.name), key.label, key.name) for key in keys if key.hinted]
    if has_choices and all(key.name != "KEY_ENTER" for key in keys):
        pairs.append(("Enter", "open", "KEY_ENTER"))
    pairs += [("/", "filter", "/"), ("y", "copy", "y"), ("q", "close", "q")]
    each = [[Span(name, "bold", press), Span(f" {label}", "soft", press)] for name, label, press in pairs]
    return [
        Span(" "),
        *joined(each, width - 10, Span("  ")),
        Span("  ?", "bold", "?"),
        Span(" help", "soft", "?"),
    ]


class HelpPage(Sheet):
    title = "Help"

    def __init__(self, about: Sheet) -> None:
        super().__init__()
        self._about = about

    def rows(self, width: int) -> list[Row]:
        own = {_NAMES.get(key.name, key.name): key.label for key in self._about.own_keys()}
        rows: list[Row] = []
        for title, keys in ((self._about.title, own), ("Everywhere", EVERYWHERE)):
            if keys:
                rows += heading(title, width)
            for name, label in keys.items():
                lines = enumerate(wrapped(label, width - 10))
                rows += [
                    Row([Span(("" if index else name).ljust(10), "bold blue"), soft(line)])
                    for index, line in lines
                ]
        return rows[1:]
