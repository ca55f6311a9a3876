"""The small parts that pages are made of."""

from collections.abc import Iterable, Mapping, Sequence

from ..config.settings import Settings
from ..model.requests import Tally
from ..state.context import Context, context_tone
from ..text.clean import paragraphs, printable
from ..text.numbers import counted, dollars, duration, money, percent, tokens
from .line import Line, Span, cells_of, flowed, padded, shown, soft, width_of, wrapped
from .page import BLANK, Row

# status: its mark and its colour. The mark alone tells them apart.
STATUSES = {
    "running": ("●", "blue"),
    "idle": ("○", "cyan"),
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "stopped": ("■", "amber"),
    "interrupted": ("■", "amber"),
    "denied": ("⊘", "amber"),
}
# tone: its colour, and the mark that says as much without one
TONES = {"plain": ("green", ""), "calm": ("green", ""), "warning": ("amber", " ▲"), "danger": ("red", " ▲▲")}
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_MAX_TEXT_LINES = 1500


def context_figure(context: Context | None, settings: Settings, label: str = "") -> Span:
    """Its share of the window, or its tokens where that is unknown. Empty where both are."""
    if not context or (context.percent is None and not context.tokens):
        return Span("")
    color, warning = TONES[
        context_tone(context, settings.context_warn_points, settings.context_danger_points)
    ]
    size = tokens(context.tokens or 0) if context.percent is None else percent(context.percent)
    return Span(f"{label}{'~' if context.approximate else ''}{size}{warning}", color)


def mark(status: str) -> Span:
    glyph, color = STATUSES[status]
    return Span(f"{glyph} ", color)


def took(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.1f}s" if 0 <= seconds < 9.95 else duration(seconds)


def cost(tally: Tally) -> Span:
    """Empty before the first request. What has no price is never drawn as nothing."""
    if tally.cost_usd is None:
        return Span("unpriced", "amber")
    rest = " + unpriced" if tally.unpriced else ""
    return Span(dollars(tally.cost_usd) + rest if tally.requests else "", "gold")


def token_kinds(tally: Tally) -> list[Span]:
    used = {
        "in": tally.input,
        "cache read": tally.cache_read,
        "cache write": tally.cache_write,
        "out": tally.output,
    }
    return [soft(f"{tokens(count)} {kind}") for kind, count in used.items() if count]


def second_currency(usd: float, settings: Settings) -> str:
    rate = settings.currency_rate
    return money(usd * rate, printable(settings.currency_symbol)) if rate else ""


def heading(title: str, width: int, right: str = "", press: str = "") -> list[Row]:
    end = [Span(f" {right}", "soft", press)] if right and len(title) + cells_of(right) + 3 <= width else []
    rule = "─" * (width - cells_of(title) - 1 - width_of(end))
    return [BLANK, Row([Span(title, "bold"), Span(f" {rule}", "faint"), *end])]


def note(text: str, width: int, style: str = "soft") -> list[Row]:
    """Of text that is already safe."""
    return [Row([Span(line, style)]) for line in wrapped(text, width)]


def facts(each: Iterable[Line | Span | None], width: int) -> list[Row]:
    return [Row(line) for line in flowed(each, width)]


def prose(text: str, width: int, style: str = "") -> list[Row]:
    """Outside text, whole, as it was laid out."""
    lines = paragraphs(text)
    rows = [row for line in lines[:_MAX_TEXT_LINES] for row in note(line, width, style)]
    if len(lines) > _MAX_TEXT_LINES:
        rows += note(f"… {counted(len(lines) - _MAX_TEXT_LINES, 'more line')}", width)
    return rows


def bar(share: float, width: int, color: str, track: str = " ") -> Line:
    """Anything above nothing shows."""
    filled = min(width, max(share > 0, round(share * width)))
    return [Span("━" * filled, color), Span(track * (width - filled), "faint")]


def bars(values: Mapping[str, tuple[float, str]], width: int, color: str) -> list[Row]:
    """By label: a size, and how it reads."""
    labels = {label: shown(label) for label in values}
    label_width = min(max(map(cells_of, labels.values()), default=0), width * 11 // 20)
    figure_width = max((cells_of(figure) for _, figure in values.values()), default=0)
    room = min(48, width - label_width - figure_width - 2)
    top = max((size for size, _ in values.values()), default=0)
    return [
        Row(
            [
                *padded([Span(labels[label])], label_width),
                soft(f" {figure:>{figure_width}} "),
                *bar(size / (top or 1), room, color),
            ]
        )
        for label, (size, figure) in values.items()
    ]


def columns(values: Sequence[tuple[float, str, str]], top: float, height: int, step: int) -> list[Line]:
    """A chart of (size, colour, what a click opens), each `step` cells apart."""
    lines: list[Line] = []
    for level in reversed(range(height)):
        line: Line = []
        for size, color, press in values:
            eighths = max(size > 0, round(min(1, size / (top or 1)) * height * 8)) - level * 8
            line.append(
                Span((_EIGHTHS[max(0, min(8, eighths))] * max(1, step - 1)).ljust(step), color, press)
            )
        lines.append(line)
    return lines


def column_step(count: int, width: int) -> int:
    return next((step for step in (4, 3, 2) if count * step <= width), 1)


def axis(first: int, marks: list[Span | None], step: int) -> Line:
    """Under a chart: the marks, and between them such numbers as have room."""
    line: Line = []
    for index, given in enumerate(marks):
        label, gap = str(first + index), index * step - width_of(line)
        is_clear = not any(marks[index : index + -(-(len(label) + 1) // step)])
        is_round = step > len(str(first + len(marks) - 1)) or (first + index) % (5 if step > 1 else 10) == 0
        if given or (gap >= 0 and is_clear and is_round):
            line += [Span(" " * gap), given or Span(label, "soft")]
    return line


def line_counts(added: int | None, removed: int | None) -> Line:
    plus, minus = Span(f"+{added}", "green"), Span(f"−{removed}", "red")
    if added and removed:
        return [plus, Span(" "), minus]
    return [plus] if added else [minus] if removed else []


def squares(added: int, removed: int) -> Line:
    """Five of them, split as the lines are. A small change fills fewer."""
    filled = min(5, added + removed)
    green = round(filled * added / (added + removed)) if filled else 0
    green = min(max(green, bool(added)), filled - bool(removed))
    return [
        Span("■" * green, "green"),
        Span("■" * (filled - green), "red"),
        Span("□" * (5 - filled), "faint"),
    ]
