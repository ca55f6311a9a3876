"""The small parts that pages are made of."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ...text.clean import paragraphs
from ...text.numbers import counted, duration
from .line import (
    DOT,
    GAP,
    Facts,
    Line,
    Span,
    cells_of,
    flowed,
    joined,
    padded,
    shown,
    soft,
    width_of,
    wrapped,
)
from .page import BLANK, Row

# By status: the mark and the colour. The marks are readable without colour.
STATUSES = {
    "running": ("●", "blue"),
    "idle": ("○", "cyan"),
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "stopped": ("■", "amber"),
    "interrupted": ("■", "amber"),
    "denied": ("⊘", "amber"),
    "working": ("●", "blue"),
    "waiting": ("◆", "amber"),
    "stuck": ("▲", "red"),
    "looping": ("↺", "red"),
    "held": ("■", "red"),
    "limited": ("◷", "amber"),
    "suspended": ("‖", "amber"),
}
# By tone: the colour, and a mark that says the same without colour.
TONES = {"plain": ("green", ""), "calm": ("green", ""), "warning": ("amber", " ▲"), "danger": ("red", " ▲▲")}
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_MAX_TEXT_LINES = 1500


def mark(status: str) -> Span:
    glyph, color = STATUSES[status]
    return Span(f"{glyph} ", color)


def status_word(status: str, text: str | None = None) -> Span:
    """The status, or another text, in the status's colour."""
    return Span(status if text is None else text, STATUSES[status][1])


def took(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.1f}s" if 0 <= seconds < 9.95 else duration(seconds)


def heading_line(title: str, width: int, right: str = "", press: str = "") -> Line:
    end = [Span(f" {right}", "soft", press)] if right and len(title) + cells_of(right) + 3 <= width else []
    rule = "─" * (width - cells_of(title) - 1 - width_of(end))
    return [Span(title, "bold"), Span(f" {rule}", "faint"), *end]


def heading(title: str, width: int, right: str = "", press: str = "") -> list[Row]:
    return [BLANK, Row(heading_line(title, width, right, press))]


def section(title: str, body: Sequence[Row], width: int, right: str = "") -> list[Row]:
    """Empty if the body is."""
    return [*heading(title, width, right), *body] if body else []


def sections(bodies: Mapping[str, Sequence[Row]], width: int) -> list[Row]:
    return [row for title, body in bodies.items() for row in section(title, body, width)]


def placeholder(text: str, width: int) -> list[Row]:
    """Says why a page has nothing to list."""
    return [BLANK, *note(text, width)]


def note(text: str, width: int, style: str = "soft") -> list[Row]:
    """Wraps text that is safe to draw."""
    return [Row([Span(line, style)]) for line in wrapped(text, width)]


def facts(each: Facts, width: int, gap: Span = DOT) -> list[Row]:
    return [Row(line) for line in flowed(each, width, gap)]


def key_hints(keys: Mapping[str, str], width: int) -> Line:
    hints = ([Span(key, "bold"), soft(f" {meaning}")] for key, meaning in keys.items())
    return [Span(" "), *joined(hints, width - 1, GAP)]


def status_counts(statuses: Iterable[str], marks: Mapping[str, tuple[str, str]]) -> list[Span]:
    """Such as `✓ 4 done`, in the order of `marks`."""
    counts = Counter(statuses)
    return [Span(f"{sign} {counts[name]} {name}", ink) for name, (sign, ink) in marks.items() if counts[name]]


@lru_cache(256)
def passage(text: str, width: int, style: str = "") -> Sequence[Row]:
    """Outside text in full, redacted, with its line breaks. Cached: a detail is rebuilt on each event."""
    lines = paragraphs(text) if text.strip() else []
    rows = [row for line in lines[:_MAX_TEXT_LINES] for row in note(line, width, style)]
    if len(lines) > _MAX_TEXT_LINES:
        rows += note(f"… {counted(len(lines) - _MAX_TEXT_LINES, 'more line')}", width)
    return rows


def bar(share: float, width: int, color: str, track: str = " ") -> Line:
    """A horizontal bar. Any share above zero fills at least one cell."""
    filled = min(width, max(share > 0, round(share * width)))
    return [Span("━" * filled, color), Span(track * (width - filled), "faint")]


def bars(values: Mapping[str, tuple[float, str]], width: int, color: str) -> list[Row]:
    """A bar chart. `values` gives each label's size, and that size as text."""
    label_width = min(max((cells_of(shown(label)) for label in values), default=0), width * 11 // 20)
    figure_width = max((cells_of(figure) for _, figure in values.values()), default=0)
    room = min(48, width - label_width - figure_width - 2)
    top = max((size for size, _ in values.values()), default=0) or 1
    rows: list[Row] = []
    for label, (size, figure) in values.items():
        name = padded([Span(shown(label))], label_width)
        rows.append(Row([*name, soft(f" {figure:>{figure_width}} "), *bar(size / top, room, color)]))
    return rows


def columns(values: Sequence[tuple[float, str, str]], top: float, height: int, step: int) -> list[Line]:
    """A chart of (size, colour, what a click opens), each `step` cells apart."""
    lines: list[Line] = []
    for level in reversed(range(height)):
        line: Line = []
        for size, color, press in values:
            eighths = max(size > 0, round(min(1, size / (top or 1)) * height * 8)) - level * 8
            block = _EIGHTHS[max(0, min(8, eighths))] * max(1, step - 1)
            line.append(Span(block.ljust(step), color, press))
        lines.append(line)
    return lines


def column_step(count: int, width: int) -> int:
    return next((step for step in (4, 3, 2) if count * step <= width), 1)


def axis(first: int, marks: list[Span | None], step: int) -> Line:
    """The line under a chart: the marks, and between them the numbers that have room."""
    line: Line = []
    for index, given in enumerate(marks):
        label, gap = str(first + index), index * step - width_of(line)
        is_clear = not any(marks[index : index + -(-(len(label) + 1) // step)])
        is_round = step > len(str(first + len(marks) - 1)) or (first + index) % (5 if step > 1 else 10) == 0
        if given or (gap >= 0 and is_clear and is_round):
            line += [Span(" " * gap), given or soft(label)]
    return line


def line_counts(added: int | None, removed: int | None) -> Line:
    plus, minus = Span(f"+{added}", "green"), Span(f"−{removed}", "red")
    if added and removed:
        return [plus, Span(" "), minus]
    return [plus] if added else [minus] if removed else []


def squares(added: int, removed: int) -> Line:
    """Five squares, split in the ratio of added to removed lines. A small change fills fewer."""
    filled = min(5, added + removed)
    green = round(filled * added / (added + removed)) if filled else 0
    green = min(max(green, bool(added)), filled - bool(removed))
    red, empty = filled - green, 5 - filled
    return [Span("■" * green, "green"), Span("■" * red, "red"), Span("□" * empty, "faint")]
