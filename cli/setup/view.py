"""Draws the setup screen: the pages' names, the real status line, and the fields."""

import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...config.editor import toml_of
from ...install.installer import settings_path
from ...panes.line import Line, Span, joined, padded, shown, soft, width_of, wrapped
from ...panes.palette import palette_of
from ...state.slow import ClientSettings
from ...statusline.draw import draw
from ..ordering import DEEDS
from ..output import shortened
from ..samples import sample
from .choices import Choices
from .form import Form
from .pages import PAGES, Field

_NAME_CELLS, _VALUE_CELLS = 12, 22
_HINTS_BESIDE_FROM = 76


class Frame(NamedTuple):
    lines: list[str]
    clicks: list[tuple[int, range, Callable[[], None]]]  # A row, its columns, and what a click there does.


def _steps(form: Form, width: int) -> Line:
    steps = [Span(f" {name} ", "chip-orange" if name == form.page else "soft", name) for name in PAGES]
    title = Span(" ✦ cockpit setup  ", "bold orange")
    return [title if width_of([title, *steps]) < width else Span(" "), *steps]


def _field(field: Field, is_chosen: bool, has_switches: bool, width: int) -> Line:
    name, value = f"{field.name:{_NAME_CELLS}}", field.value
    if isinstance(value, bool):
        line = [
            Span("[✓] " if value else "[ ] ", "green" if value else "soft"),
            Span(name, "" if value else "soft"),
        ]
    else:
        typed = f"{value}_" if is_chosen else value
        text = f"[{typed:11}]" if field.retype else f"< {value} >"
        line = [
            Span(f"    {name}" if has_switches else name),
            Span(text, "red" if field.problem else "bold blue"),
        ]
    if width >= _HINTS_BESIDE_FROM:
        line = padded(line, _NAME_CELLS + (4 if isinstance(value, bool) else _VALUE_CELLS))
        line.append(Span(field.problem, "red") if field.problem else soft(field.hint))
    line = padded([Span(" ▸ " if is_chosen else "   ", "orange"), *line], width)
    return [span._replace(style=f"{span.style} on-selected") for span in line] if is_chosen else line


def _outcome(choices: Choices, width: int) -> list[Line]:
    deeds = [f"set {option.key} = {toml_of(value)}" for option, value in choices.changed_settings().items()]
    for each in (each for each in choices.budgets if each.has_changed):
        if new := each.wanted():
            deeds.append(
                f"set a budget of {new.spell(new.amount)} for {new.title}, which {DEEDS[new.action]}"
            )
        else:
            deeds.append(f"clear the budget for {each.scope.title}")
    if any((new := each.wanted()) and new.acts and each.has_changed for each in choices.budgets):
        deeds.append(shortened(f"put the hooks that hold agents into {settings_path(None)}"))
    deeds += filter(None, [choices.installs.get(choices.place)])
    lines: list[Line] = [[], [Span(" Enter will", "bold")]]
    for deed in deeds or ["change nothing"]:
        parts = wrapped(shown(deed, 1000), width - 6)
        lines += [
            [Span("     " if index else "   · ", "soft"), Span(part)] for index, part in enumerate(parts)
        ]
    return lines


def _body(form: Form, width: int) -> list[tuple[Line, int | None]]:
    """Each line with the number of its field."""
    lines: list[tuple[Line, int | None]] = []
    has_switches = any(isinstance(field.value, bool) for field in form.fields)
    for row, field in enumerate(form.fields):
        if field.heading:
            if lines:
                lines.append((Line(), None))
            lines.append(([Span(f" {field.heading}", "bold")], None))
        lines.append((_field(field, row == form.row, has_switches, width), row))
    outcome = _outcome(form.choices, width) if form.page == "Install" else []
    return lines + [(line, None) for line in outcome]


def _keys(form: Form, width: int) -> Line:
    field = form.fields[form.row]
    keys = {"↵": "finish" if form.page == "Install" else "next"}
    if field.turn:
        keys |= {"space": "on/off"} if isinstance(field.value, bool) else {"←→": "change"}
    keys |= {"J K": "move"} if form.page == "Pills" else {}
    keys |= {"q": "quit", "b": "back", "↑↓": "choose", "p": "preview"}
    facts = ([Span(key, "bold"), soft(f" {meaning}")] for key, meaning in keys.items())
    line = padded([Span(" "), *joined(facts, width - 1, Span("  "))], width)
    return [span._replace(style=f"{span.style} on-footer") for span in line]


def frame(form: Form, clients: ClientSettings, width: int, height: int) -> Frame:
    settings, field = form.choices.settings, form.fields[form.row]
    palette = palette_of(settings, clients)

    def painted(*lines: Line) -> list[str]:
        return [palette.paint(padded(line, width)) for line in lines]

    session = sample(form.state, settings, clients)
    if form.page == "Budget" and form.state != "held":
        session.slow.budget = form.choices.gauge(form.row)
    pills = draw(session, width, not os.environ.get("NO_COLOR"), os.environ.get("COLORFGBG", "")).split("\n")
    pills += [""] * (min(2, settings.statusline_max_rows) - len(pills))  # So that the fields stay in place.
    title = [Span("── ", "faint"), soft(f"a made-up session: {form.state} ")]
    top = painted(steps := _steps(form, width), [*title, Span("─" * (width - width_of(title)), "faint")])
    top += [f"  {row}\x1b[K" for row in pills] + painted([Span("─" * width, "faint")])
    hint = wrapped(field.problem or field.hint, width - 2) if width < _HINTS_BESIDE_FROM else []
    hint = ["", *hint, ""][:3] if hint else []
    bottom = painted(
        *([Span(f" {part}", "red" if field.problem else "soft")] for part in hint), _keys(form, width)
    )

    body, room = _body(form, width), max(1, height - len(top) - len(bottom))
    chosen = [row for _, row in body].index(form.row)
    start = max(0, min(chosen - room // 2, len(body) - room))
    seen = body[start : start + room]
    if start + room < len(body) and room > 2:
        seen[-1] = ([Span("   ↓ more", "soft")], None)
    clicks: list[tuple[int, range, Callable[[], None]]] = [
        (0, range(width_of(steps[:index]), width_of(steps[: index + 1])), partial(form.open, step.press))
        for index, step in enumerate(steps)
        if step.press
    ]
    clicks += [
        (len(top) + index, range(width), partial(form.click, row))
        for index, (_, row) in enumerate(seen)
        if row is not None
    ]
    middle = painted(*(line for line, _ in seen), *[Line()] * (room - len(seen)))
    return Frame([*top, *middle, *bottom][-height:], clicks)
