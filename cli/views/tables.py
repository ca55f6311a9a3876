"""Tables and bars that fit a terminal."""

from collections.abc import Sequence
from typing import Any

import click
from msgspec import Struct

from ...text.cells import cells, clip, clip_start
from .output import hanging, styled, terminal_columns

_LEVELS = "▁▂▃▄▅▆▇█"
_IN_A_PIPE = 120
_LEAST = 10


class Column(Struct, eq=False):
    title: str
    texts: list[str]
    is_figure: bool = True
    leaves: int = 0  # When room runs out, the column with the highest number is dropped. 0 stays.
    style: dict[str, Any] = {}
    is_whole: bool = False  # Text that is never cut.
    keeps_end: bool = False  # Cut at the start, because the end of a path says the most.
    goes_below: bool = False  # When the column is dropped, its text is printed under each row.


def fitted(text: str, width: int, to_the_right: bool, keeps_end: bool = False) -> str:
    text = clip_start(text, width) if keeps_end else clip(text, width)
    padding = " " * (width - cells(text))
    return padding + text if to_the_right else text + padding


def page_width() -> int:
    return max(24, (terminal_columns() or _IN_A_PIPE + 1) - 1)


def bar(share: float, width: int) -> str:
    """A bar for a share of 0 to 1. Any share above zero is visible."""
    whole, half = divmod(max(share > 0, round(min(1, share) * width * 2)), 2)
    return ("━" * whole + "╸" * half).ljust(width)


def bars(values: Sequence[float], leaves: int = 0) -> Column:
    top, width = max(values, default=0) or 1, max(5, min(24, page_width() // 6))
    return Column(
        "", [bar(value / top, width) for value in values], False, leaves, {"fg": "blue"}, is_whole=True
    )


def spark(values: Sequence[float]) -> str:
    top = max(values, default=0) or 1
    return "".join(_LEVELS[round(value / top * 7)] if value else "·" for value in values)


def heading(title: str) -> None:
    click.echo("\n" + styled(clip(title, page_width()), bold=True))


def print_table(columns: list[Column], has_total: bool = False) -> None:
    """Prints the columns that fit. Text is cut before a figure is. With `has_total`, the last row is bold."""
    shown = [column for column in columns if any(text.strip() for text in column.texts)]
    widths = {column: max(map(cells, (column.title, *column.texts))) for column in shown}

    def sizes(most: int) -> list[int]:
        return [widths[one] if one.is_figure or one.is_whole else min(most, widths[one]) for one in shown]

    def excess(most: int) -> int:
        return sum(sizes(most)) + 2 * len(shown) - 2 - page_width()

    while excess(max(_LEAST, page_width() // 3)) > 0 and any(each.leaves for each in shown):
        shown.remove(max(shown, key=lambda each: each.leaves))
    fitting = sizes(next((size for size in range(page_width(), 4, -1) if excess(size) <= 0), 4))

    def print_row(texts: Sequence[str], style: dict[str, Any] | None) -> None:
        parts: list[str] = []
        for column, text, width in zip(shown, texts, fitting, strict=True):
            text = fitted(text, width, column.is_figure, column.keeps_end)
            text = text.rstrip() if column is shown[-1] else text
            parts.append(styled(text, **style or column.style) if text.strip() else text)
        click.echo("  ".join(parts).rstrip())

    if any(titles := [column.title for column in shown]):
        print_row(titles, {"dim": True})
    rows = list(zip(*(column.texts for column in shown), strict=True))
    for number, row in enumerate(rows, 1):
        print_row(row, {"bold": True} if has_total and number == len(rows) else None)
        for column in columns:
            if column.goes_below and column not in shown and column.texts[number - 1]:
                hanging("   ", column.texts[number - 1], **column.style)
