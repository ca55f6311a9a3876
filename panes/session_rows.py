"""The rows of the Sessions tab: a table where there is room, and two or three lines each where not."""

import os
from collections import Counter
from functools import partial

from ..config.settings import Settings
from ..reports.board import Board, Entry
from ..state.limits import SHORT_NAMES, SPANS_S
from ..text.numbers import clock, countdown, duration, money, percent
from .line import Line, Span, cells_of, joined, padded, shown, soft, spread, width_of
from .page import Row
from .widgets import TONES, bar, context_figure, facts

TIMER_S, SLOW_S = 30, 120
_TABLE_FROM, _TWO_LINES_FROM = 96, 54
_GAP = Span("  ")
# standing: its mark, its word and its colour
_STANDINGS = {
    "waiting": ("◆", "waiting", "amber"),
    "held": ("■", "held", "red"),
    "error": ("✗", "failed", "red"),
    "finished": ("✓", "finished", "green"),
    "limited": ("◷", "limited", "amber"),
    "suspended": ("‖", "suspended", "amber"),
    "working": ("●", "working", "blue"),
    "idle": ("○", "idle", "soft"),
    "ended": ("⊘", "crashed", "soft"),
}


def summary_line(board: Board, width: int) -> Line:
    counts, usd = Counter(entry.standing for entry in board.entries), board.today.cost_usd
    right: Line = []
    for is_long, most in ((True, 9), (False, 9), (False, 7)):
        figures = [
            Span(f" {text} ", "chip-amber") if state == "waiting" else Span(text, color)
            for state, (mark, word, color) in list(_STANDINGS.items())[:most]
            if counts[state] and (text := f"{mark} {counts[state]}" + (f" {word}" if is_long else ""))
        ]
        cost = Span("" if usd is None else f"{money(usd)} today", "gold")
        right = [*joined([*figures, cost], 200, _GAP), Span(" ")]
        if width_of(right) < width - 12:
            break
    title = Span("Sessions" if width_of(right) < width - 12 else "", "bold")
    return spread([Span(" ✦ ", "orange"), title], right, width)


def limit_rows(board: Board, width: int) -> list[Row]:
    each: list[Line | Span | None] = []
    settings, now = board.settings, board.now
    for profile, limits in board.limits.items():
        label = [soft(shown(os.path.basename(profile)) + " ")] if len(board.limits) > 1 else []
        for name, limit in limits.items():
            color, warning = TONES[limit.tone(SPANS_S[name], settings, now)]
            gauge = [*bar(limit.percent / 100, 6, color, "─"), Span(" ")] if width >= _TWO_LINES_FROM else []
            share = Span(percent(limit.percent) + warning, color)
            resets = soft(f" ↻ {countdown(limit.resets_at - now)}" if limit.resets_at else "")
            figures = [soft("reset")] if limit.has_reset(now) else [*gauge, share, resets]
            each.append([*label, soft(f"{SHORT_NAMES[name]} "), *figures])
    if (waited_s := board.today.all_waited_s) >= 1:
        each.append(soft(f"waited {duration(waited_s)} for you today"))
    return facts(each, width)


def _status(entry: Entry, now: float) -> tuple[Span, Span, Span]:
    mark, word, color = _STANDINGS[entry.standing]
    style = f"bold {color}" if entry.state == "waiting" else color
    return (
        Span(f"{mark} ", style),
        Span(word, style),
        Span(duration(now - entry.since) if entry.since else "", color),
    )


def doing(entry: Entry, now: float) -> Line:
    need, action = entry.need, entry.action
    if entry.standing == "limited":
        return [Span(f"resumes {clock(entry.resumes_at, now)}", "amber")]
    if entry.standing == "suspended":
        return [soft("to go on: fg, in its terminal")]
    if need and need.kind != "finished":
        return [Span(need.what, "amber" if entry.state == "waiting" else "red")]
    if action:
        ran_s = now - action.since
        timer = (
            Span(f"▲ {duration(ran_s)} ", "amber") if ran_s >= SLOW_S else Span(f"{duration(ran_s)} ", "blue")
        )
        return [
            *([timer] if ran_s >= TIMER_S else []),
            Span(action.text),
            soft(f" ({action.agent})" if action.agent else ""),
        ]
    if entry.state == "held":
        return [soft(f"to go on: {shown(entry.remedy)}")]
    if entry.state == "ended":
        return [soft("Enter resumes it")]
    return [soft(f"› {entry.prompt}" if entry.prompt else "")]


def _figures(entry: Entry, settings: Settings) -> tuple[Span, Span, Span]:
    gauge = context_figure(entry.context, settings)
    cost = Span("" if entry.cost_usd is None else money(entry.cost_usd), "gold")
    return Span(f"◈ {entry.agents}" if entry.agents else "", "purple"), gauge, cost


def _names(entry: Entry) -> tuple[Span, Span, Span]:
    origin = entry.origin
    project = Span(origin.project, "soft" if entry.state == "ended" else "bold")
    name = f"{entry.name} (background)".lstrip() if origin.job_id else entry.name
    return project, Span(origin.branch, "cyan"), Span(name, "pink" if origin.name else "soft")


def _right(span: Span, width: int) -> Line:
    return [Span(" " * (width - cells_of(span.text))), span]


def _table(board: Board, entries: list[Entry], width: int) -> list[Row]:
    titles = ("Project", "Branch", "Name", "Agents", "Context", "Cost")
    cells = {entry.key: (*_names(entry), *_figures(entry, board.settings)) for entry in entries}
    most = (width // 7, width // 8, width // 8, 9, 9, 12)
    widths = [
        min(most[index], max(len(title), *(cells_of(each[index].text) for each in cells.values())))
        for index, title in enumerate(titles)
    ]

    def line(status: Line, spans: tuple[Span, ...], action: Line) -> Line:
        names = [
            each
            for span, size in zip(spans[:3], widths, strict=False)
            for each in (*padded([span], size), _GAP)
        ]
        figures = [
            each for span, size in zip(spans[3:], widths[3:], strict=True) for each in _right(span, size + 2)
        ]
        return [*padded([*padded(status, 18), *names, *action], width - width_of(figures)), *figures]

    def of(entry: Entry) -> Line:
        mark, word, age = _status(entry, board.now)
        return line([mark, *padded([word], 9), *_right(age, 5)], cells[entry.key], doing(entry, board.now))

    heads = Row(line([soft("  Status")], tuple(map(soft, titles)), [soft("Doing")]))
    return [heads, *(Row(partial(of, entry), entry.key) for entry in entries)]


def _card(board: Board, entry: Entry, width: int) -> list[Row]:
    (project, branch, name), (agents, gauge, cost) = _names(entry), _figures(entry, board.settings)
    gauge = gauge._replace(text=f"ctx {gauge.text}" if gauge.text else "")
    figures, is_wide = joined((agents, gauge, cost), width, _GAP), width >= _TWO_LINES_FROM

    def first() -> Line:
        mark, word, age = _status(entry, board.now)
        names = joined((project, branch, name) if is_wide else (project, name), 1000, _GAP)
        return spread([mark, *names], [word, Span(" "), age], width)

    def second() -> Line:
        return spread([_GAP, *doing(entry, board.now)], [Span(" "), *figures] if is_wide else [], width)

    has_words, has_figures = width_of(doing(entry, board.now)), width_of(figures)
    rows = [Row(first, entry.key)]
    if has_words or (is_wide and has_figures):
        rows.append(Row(second, entry.key))
    if not is_wide and (has_figures or branch.text):
        rows.append(Row(spread([_GAP, branch], figures, width), entry.key))
    return rows


def entry_rows(board: Board, entries: list[Entry], width: int) -> list[Row]:
    if width >= _TABLE_FROM:
        return _table(board, entries, width)
    return [row for entry in entries for row in _card(board, entry, width)]
