"""Tables and bars that fit a terminal."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from ..text.cells import cells, clip
from .output import echo, hanging, styled, terminal_columns

_LEVELS = "▁▂▃▄▅▆▇█"
_IN_A_PIPE = 120
_LEAST = 10


class Column(Struct):
    title: str
    texts: list[str]
    is_figure: bool = True
    leaves: int = 0  # The highest is the first to go when there is no room. 0 stays.
    style: dict[str, Any] = field(default_factory=dict[str, Any])
    is_whole: bool = False  # Text that is never cut.
    keeps_end: bool = False  # A path is known by its end.
    goes_below: bool = False  # Once it has left, its text is under each row.

    def fitted(self, text: str, width: int) -> str:
        text = clip(text[::-1], width)[::-1] if self.keeps_end else clip(text, width)
        padding = " " * (width - cells(text))
        return padding + text if self.is_figure else text + padding


def page_width() -> int:
    return max(24, (terminal_columns() or _IN_A_PIPE + 1) - 1)


def bar(share: float, width: int) -> str:
    """Anything above nothing shows."""
    whole, half = divmod(max(share > 0, round(min(1, share) * width * 2)), 2)
    return ("━" * whole + "╸" * half).ljust(width)


def bars(values: Sequence[float], leaves: int = 0, color: str = "blue") -> Column:
    top, width = max(values, default=0) or 1, max(5, min(24, page_width() // 6))
    return Column(
        "", [bar(value / top, width) for value in values], False, leaves, {"fg": color}, is_whole=True
    )


def spark(values: Sequence[float]) -> str:
    top = max(values, default=0) or 1
    return "".join(_LEVELS[round(value / top * 7)] if value else "·" for value in values)


def heading(title: str) -> None:
    echo("\n" + styled(clip(title, page_width()), bold=True))


def print_table(columns: list[Column], has_total: bool = False) -> None:
    """The last row may be the total. Text gives way before a figure does."""
    shown = [column for column in columns if any(text.strip() for text in column.texts)]
    widths = {id(column): max(map(cells, (column.title, *column.texts))) for column in shown}

    def excess(least: int) -> int:
        sizes = (
            widths[id(each)] if each.is_figure or each.is_whole else min(least, widths[id(each)])
            for each in shown
        )
        return sum(sizes) + 2 * len(shown) - 2 - page_width()

    while excess(max(_LEAST, page_width() // 3)) > 0 and any(each.leaves for each in shown):
        shown.remove(max(shown, key=lambda each: each.leaves))
    most = next((size for size in range(page_width(), 4, -1) if excess(size) <= 0), 4)
    for each in shown:
        if not (each.is_figure or each.is_whole):
            widths[id(each)] = min(most, widths[id(each)])

    def print_row(texts: Sequence[str], style: dict[str, Any] | None) -> None:
        parts: list[str] = []
        for column, text in zip(shown, texts, strict=True):
            text, own = column.fitted(text, widths[id(column)]), style or column.style
            text = text.rstrip() if column is shown[-1] else text
            parts.append(styled(text, **own) if own and text.strip() else text)
        echo("  ".join(parts).rstrip())

    if any(titles := [column.title for column in shown]):
        print_row(titles, {"dim": True})
    rows = list(zip(*(column.texts for column in shown), strict=True))
    for number, row in enumerate(rows, 1):
        print_row(row, {"bold": True} if has_total and number == len(rows) else None)
        for column in columns:
            if column.goes_below and column not in shown:
                hanging("   ", column.texts[number - 1], **column.style)
