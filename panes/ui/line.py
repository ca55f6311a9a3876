"""A line of styled text, and the ways to fit one into a width."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import wcwidth

from ...text.cells import cells, clip
from ...text.clean import summary


class Span(NamedTuple):
    text: str  # Safe to draw: outside text has been through `shown`.
    style: str = ""  # Names from the palette, with spaces between them.
    press: str = ""  # What a click does: a key to press, or `@` and the key of a row to open.


Line = list[Span]
Facts = Iterable[Line | Span | None]  # Empty ones are left out.
DOT = Span(" · ", "faint")
GAP = Span("  ")
cells_of = lru_cache(8192)(cells)


@lru_cache(4096)
def shown(text: str, limit: int = 300) -> str:
    """Outside text on one line, without secrets or control characters."""
    return summary(text, limit)


def soft(text: str) -> Span:
    return Span(text, "soft")


def failure(text: str) -> Span:
    return Span(f"✗ {shown(text)}", "red")


def width_of(line: Line) -> int:
    return sum([cells_of(span[0]) for span in line])


def fit(line: Line, width: int) -> Line:
    """The line cut to the width, ending in `…` if anything was cut."""
    if width_of(line) <= width:
        return line
    fitted: Line = []
    for span in line:
        if cells_of(span.text) >= width:
            return [*fitted, span._replace(text=clip(f"{span.text}  ", width))] if width > 0 else fitted
        fitted.append(span)
        width -= cells_of(span.text)
    return fitted


def padded(line: Line, width: int, style: str = "") -> Line:
    line = fit(line, width)
    return [*line, Span(" " * (width - width_of(line)), style)]


def filled(line: Line, width: int, fill: str) -> Line:
    """The line on a background from the palette, across the whole width."""
    return [span._replace(style=f"on-{fill} {span.style}") for span in padded(line, width)]


def spread(left: Line, right: Line, width: int) -> Line:
    """Puts `right` at the right edge. `left` is cut to make room, down to a third of the width."""
    room = width - width_of(right) - 1
    if not width_of(right) or room < min(width // 3, width_of(left)):
        return fit(left, width)
    return [*padded(left, room), Span(" "), *right]


def flowed(facts: Facts, width: int, gap: Span = DOT) -> list[Line]:
    """The facts in as few lines as they fit in, none of them broken."""
    lines: list[Line] = []
    for fact in filter(None, facts):
        spans = [fact] if isinstance(fact, Span) else fact
        if not width_of(spans):
            continue
        if lines and width_of([*lines[-1], gap, *spans]) <= width:
            lines[-1] += [gap, *spans]
        else:
            lines.append(list(fit(spans, width)))
    return lines


def joined(facts: Facts, width: int, gap: Span = DOT) -> Line:
    """As many of the facts as fit in one line."""
    return next(iter(flowed(facts, width, gap)), Line())


def wrapped(text: str, width: int) -> list[str]:
    """Wraps text that is safe to draw. A continued line keeps its indentation."""
    if cells_of(text) <= width:
        return [text]
    indent = " " * min(len(text) - len(text.lstrip(" ")), width // 3)
    lines = wcwidth.wrap(indent + text.lstrip(" "), max(2, width), subsequent_indent=indent)
    return lines or [""]


def plain(line: Line) -> str:
    return "".join(span.text for span in line)
