"""The rows of the Sessions tab: a table in a wide pane, and a card for each session in a narrow pane."""

import os
from collections import Counter
from collections.abc import Callable
from functools import partial

from ...alerts.session_status import counted_as
from ...clients.catalog import client_at
from ...config.settings import Settings
from ...reports.session_entry import ORDER, Entry
from ...reports.session_list import SessionList
from ...state.limits import SHORT_NAMES, SPANS_S
from ...text.endings import ending
from ...text.numbers import clock, countdown, counted, duration, money, percent
from ..ui.line import GAP, Line, Span, cells_of, joined, padded, shown, soft, spread, width_of
from ..ui.page import Row
from ..ui.widgets import STATUSES, TONES, bar, facts
from .figures import context_figure
from .overlaps import overlap_spans

TIMER_S, SLOW_S = 30, 120
_SOON_COLD_S = 120
_TABLE_FROM, _TWO_LINES_FROM = 96, 54
# By `Entry.shown_state`.
_WORDS = {"error": "failed", "ended": "crashed"}
_MARKS = STATUSES | {
    "asks": STATUSES["waiting"],
    "error": STATUSES["failed"],
    "finished": STATUSES["done"],
    "idle": ("○", "soft"),
    "ended": ("⊘", "soft"),
}


def _count(state: str, count: int, is_long: bool) -> Span:
    mark, color = _MARKS[state]
    text = f"{mark} {count} {_WORDS.get(state, state)}" if is_long else f"{mark} {count}"
    return Span(f" {text} ", "chip-amber") if state == "waiting" else Span(text, color)


def summary_line(session_list: SessionList, width: int) -> Line:
    counts = Counter(counted_as(entry.shown_state) for entry in session_list.entries)
    usd = session_list.today.cost_usd
    right: Line = []
    for is_long, most in ((True, None), (False, None), (False, ORDER.index("idle"))):
        figures = [_count(state, counts[state], is_long) for state in ORDER[:most] if counts[state]]
        cost = Span("" if usd is None else f"{money(usd)} today", "gold")
        right = [*joined([*figures, cost], 200, GAP), Span(" ")]
        if width_of(right) < width - 12:
            break
    title = Span("Sessions" if width_of(right) < width - 12 else "", "bold")
    return spread([Span(" ✦ ", "orange"), title], right, width)


def limit_rows(session_list: SessionList, width: int) -> list[Row]:
    each: list[Line | Span | None] = []
    settings, now = session_list.settings, session_list.now
    for profile, limits in session_list.limits.items():
        label = (
            [soft(shown(os.path.basename(client_at(profile).folder)) + " ")]
            if len(session_list.limits) > 1 or session_list.has_several_clients
            else []
        )
        for name, limit in limits.items():
            color, warning = TONES[limit.tone(SPANS_S[name], settings, now)]
            gauge = [*bar(limit.percent / 100, 6, color, "─"), Span(" ")] if width >= _TWO_LINES_FROM else []
            share = Span(percent(limit.percent) + warning, color)
            resets = soft(f" ↻ {countdown(limit.resets_at - now)}" if limit.resets_at else "")
            figures = [soft("reset")] if limit.has_reset(now) else [*gauge, share, resets]
            each.append([*label, soft(f"{SHORT_NAMES[name]} "), *figures])
    if (waited_s := session_list.today.all_waited_s) >= 1:
        each.append(soft(f"waited {duration(waited_s)} for you today"))
    return facts(each, width)


def _status(entry: Entry, now: float) -> tuple[Span, Span, Span]:
    mark, color = _MARKS[state := entry.shown_state]
    style = f"bold {color}" if counted_as(state) == "waiting" else color
    since = entry.loops[0].loop.since if state == "looping" else entry.since
    age = Span(duration(now - since) if since else "", color)
    return Span(f"{mark} ", style), Span(_WORDS.get(state, state), style), age


def _loop_line(entry: Entry) -> Line:
    """The figures come first, since a narrow pane cuts the end."""
    loop, more = entry.loops[0].shown, len(entry.loops) - 1
    cost = Span(f"{money(loop.cost_usd)} " if loop.cost_usd else "", "gold")
    notes = (f" ({loop.agent})" if loop.agent else "") + (f" +{more} more" if more else "")
    return [Span(f"×{loop.count} ", "red"), cost, Span(loop.subject), soft(notes)]


def activity_line(entry: Entry, now: float, width: int = 1000) -> Line:
    """Only a reply is fitted to `width` here, since it loses its start rather than its end."""
    reason, action = entry.reason, entry.action
    if entry.shown_state == "limited":
        return [Span(f"resumes {clock(entry.resumes_at, now)}", "amber")]
    if entry.shown_state == "suspended":
        return [soft("to go on: fg, in its terminal")]
    if entry.shown_state == "looping":
        return _loop_line(entry)
    if reason and reason.kind != "finished":
        return [Span(reason.what, "amber" if entry.state == "waiting" else "red")]
    if action:
        ran_s = now - action.since
        warning, color = ("▲ ", "amber") if ran_s >= SLOW_S else ("", "blue")
        timer = [Span(f"{warning}{duration(ran_s)} ", color)] if ran_s >= TIMER_S else []
        return [*timer, Span(action.text), soft(f" ({action.agent})" if action.agent else "")]
    if entry.state == "held":
        return [
            Span(shown(entry.held_for.removeprefix("budget "))),
            soft(" · + raises it" if entry.needs_a_raise else " · r resumes it"),
        ]
    if entry.state == "ended":
        return [Span("cut off in a turn · " * ("cut_off" in entry.flags), "amber"), soft("Enter resumes it")]
    if "cut_off" in entry.flags:
        return [
            Span("cut off in a turn", "amber"),
            soft(" · s tells it to go on" * ("link" in entry.origin.ref.client.capabilities)),
        ]
    if entry.said and entry.state == "idle":
        style = {"asks": "amber", "finished": ""}.get(entry.shown_state, "soft")
        return [Span(ending(entry.said, width), style)]
    return [soft(f"› {entry.prompt}" if entry.prompt else "")]


def _figures(entry: Entry, settings: Settings, is_labelled: bool = False) -> tuple[Span, ...]:
    gauge = context_figure(entry.context, settings, "ctx " * is_labelled)
    cost = Span("" if entry.cost_usd is None else money(entry.cost_usd), "gold")
    share = soft(
        f"{'5h ' * is_labelled}~{percent(points)}" if (points := entry.limit_points or 0) >= 0.5 else ""
    )
    return Span(f"◈ {entry.agents}" if entry.agents else "", "purple"), gauge, share, cost


def _cooling(entry: Entry, now: float) -> Line:
    if not (cooling := entry.cooling) or cooling.at <= now:
        return []
    style = "amber" if cooling.at - now <= _SOON_COLD_S else "soft"
    return [GAP, Span(f"cold in {countdown(cooling.at - now)}, +{money(cooling.usd)}", style)]


def _client(session_list: SessionList, entry: Entry) -> Span:
    return Span(entry.origin.ref.client.name * session_list.has_several_clients, "purple")


def _names(entry: Entry) -> tuple[Span, Span, Span]:
    origin, names = entry.origin, entry.names
    project = Span(names.project, "soft" if entry.state == "ended" else "bold")
    name = f"{names.name} (background)".lstrip() if origin.job_id else names.name
    return project, Span(names.branch, "cyan"), Span(name, "pink" if origin.name else "soft")


def _right(span: Span, width: int) -> Line:
    return [Span(" " * (width - cells_of(span.text))), span]


def _table(session_list: SessionList, entries: list[Entry], width: int) -> list[Row]:
    has_shares = any((entry.limit_points or 0) >= 0.5 for entry in entries)
    client = "Client" * session_list.has_several_clients
    titles = (client, "Project", "Branch", "Name", "Agents", "Context", "Of 5h" * has_shares, "Cost")
    cells = {
        entry.key: (_client(session_list, entry), *_names(entry), *_figures(entry, session_list.settings))
        for entry in entries
    }
    most = (8, width // 7, width // 8, width // 8, 9, 9, 6, 12)
    widths = [
        min(most[index], max(len(title), *(cells_of(each[index].text) for each in cells.values())))
        for index, title in enumerate(titles)
    ]

    def line(status: Line, spans: tuple[Span, ...], action: Callable[[int], Line]) -> Line:
        left, figures = padded(status, 18), Line()
        for span, size in zip(spans[:4], widths[:4], strict=True):
            left += [*padded([span], size), GAP] if size else []
        for span, size in zip(spans[4:], widths[4:], strict=True):
            figures += _right(span, size + 2) if size else []
        room = width - width_of(figures)
        return [*padded([*left, *action(room - width_of(left))], room), *figures]

    def of(entry: Entry) -> Line:
        mark, word, age = _status(entry, session_list.now)
        status = [mark, *padded([word], 9), *_right(age, 5)]
        return line(status, cells[entry.key], partial(activity_line, entry, session_list.now))

    heads = Row(line([soft("  Status")], tuple(map(soft, titles)), lambda _: [soft("Doing")]))
    rows = (
        [Row(partial(of, entry), entry.key), *_remark_rows(entry, session_list.now, 18)] for entry in entries
    )
    return [heads, *(row for each in rows for row in each)]


def _remark_rows(entry: Entry, now: float, indent: int) -> list[Row]:
    rows = [Row([Span(" " * (indent - 2)), *cold], entry.key)] if (cold := _cooling(entry, now)) else []
    for first, *rest in overlap_spans(entry.collisions, entry.conflicts, is_short=indent <= 2):
        others = f" and {counted(len(rest), 'other')}" * bool(rest)
        rows.append(Row([Span(f"{' ' * indent}{first.text}{others}", first.style)], entry.key))
    return rows


def _card(session_list: SessionList, entry: Entry, width: int) -> list[Row]:
    (project, branch, name), is_wide = _names(entry), width >= _TWO_LINES_FROM
    figures = joined(_figures(entry, session_list.settings, True), width, GAP)

    def first() -> Line:
        mark, word, age = _status(entry, session_list.now)
        client = _client(session_list, entry)
        names = joined((project, client, branch, name) if is_wide else (project, client, name), 1000, GAP)
        return spread([mark, *names], [word, Span(" "), age], width)

    def second() -> Line:
        right = [Span(" "), *figures] if is_wide and figures else []
        room = width - width_of([GAP, *right]) - bool(right)
        return spread([GAP, *activity_line(entry, session_list.now, room)], right, width)

    has_words, has_figures = width_of(activity_line(entry, session_list.now)), width_of(figures)
    rows = [Row(first, entry.key)]
    if has_words or (is_wide and has_figures):
        rows.append(Row(second, entry.key))
    if not is_wide and (has_figures or branch.text):
        rows.append(Row(spread([GAP, branch], figures, width), entry.key))
    return rows + _remark_rows(entry, session_list.now, 2)


def entry_rows(session_list: SessionList, entries: list[Entry], width: int) -> list[Row]:
    if width >= _TABLE_FROM:
        return _table(session_list, entries, width)
    return [row for entry in entries for row in _card(session_list, entry, width)]
