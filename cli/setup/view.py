"""Draws the setup screen: the pages' names, the real status line, and the fields."""

import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...config.errors import CockpitError
from ...config.toml_text import toml_of
from ...install import tmux_conf
from ...install.installer import settings_path
from ...panes.ui.line import Line, Span, filled, padded, shown, soft, width_of, wrapped
from ...panes.ui.palette import palette_of
from ...panes.ui.widgets import key_hints
from ...state.keeper_state import ClientSettings
from ...statusline.draw import draw
from ...text.cells import clip_start
from ..rule_changes import ACTION_WORDS
from ..samples import sample
from ..views.output import shortened
from .choices import Choices, TmuxChoice
from .form import Form
from .pages import PAGES, Field

_NAME_CELLS, _VALUE_CELLS = 12, 22
_HINTS_BESIDE_FROM = 76


Click = tuple[int, range, Callable[[], None]]  # A row, its columns, and what a click there does.


class Frame(NamedTuple):
    lines: list[str]
    clicks: list[Click]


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
        typed = clip_start(f"{value}_" if is_chosen else value, min(_VALUE_CELLS, width - _NAME_CELLS) - 5)
        text = f"[{typed:11}]" if field.retype else f"< {value} >"
        line = [
            Span(f"    {name}" if has_switches else name),
            Span(text, "red" if field.problem else "bold blue"),
        ]
    if width >= _HINTS_BESIDE_FROM:
        line = padded(line, _NAME_CELLS + (4 if isinstance(value, bool) else _VALUE_CELLS))
        line.append(Span(field.problem, "red") if field.problem else soft(field.hint))
    line = [Span(" ▸ " if is_chosen else "   ", "orange"), *line]
    return filled(line, width, "selected") if is_chosen else line


def _in_tmux(tmux: TmuxChoice) -> tuple[list[str], list[str]]:
    """What happens to tmux.conf, and the lines that come and go."""
    if tmux.wanted == tmux.saved:
        return [], []
    try:
        change = tmux_conf.plan(tmux.wanted)
    except CockpitError as error:
        return [shortened(f"change only the running tmux: {error}")], []
    return [shortened(f"change the running tmux, and these lines of {change.path}:")], change.lines


def _outcome(choices: Choices, width: int) -> list[Line]:
    changes = [f"set {option.key} = {toml_of(value)}" for option, value in choices.changed_settings().items()]
    for each in (each for each in choices.budgets if each.has_changed):
        if new := each.wanted():
            changes.append(f"set a budget of {new.label}, which {ACTION_WORDS[new.action]}")
        else:
            changes.append(f"clear the budget for {each.scope.title}")
    if any((new := each.wanted()) and new.acts and each.has_changed for each in choices.budgets):
        changes.append(shortened(f"put the hooks that hold agents into {settings_path(None)}"))
    changes += filter(None, [choices.installs.get(choices.place)])
    in_tmux, edits = _in_tmux(choices.tmux)
    changes += in_tmux
    lines: list[Line] = [[], [Span(" Enter will", "bold")]]
    for effect in changes or ["change nothing"]:
        parts = wrapped(shown(effect, 1000), width - 6)
        lines += [
            [Span("     " if index else "   · ", "soft"), Span(part)] for index, part in enumerate(parts)
        ]
    for edit in edits:
        color = "green" if edit.startswith("+") else "red"
        lines += [[Span(f"     {part}", color)] for part in wrapped(shown(shortened(edit), 1000), width - 6)]
    return lines


def _body(form: Form, width: int) -> list[tuple[Line, int | None]]:
    """Each line with the number of its field."""
    lines: list[tuple[Line, int | None]] = []
    has_switches = any(isinstance(field.value, bool) for field in form.fields)
    for row, field in enumerate(form.fields):
        if field.heading:
            lines += [(Line(), None)] if lines else []
            lines.append(([Span(f" {field.heading}", "bold")], None))
        lines.append((_field(field, row == form.row, has_switches, width), row))
    outcome = _outcome(form.choices, width) if form.page == "Install" else []
    return lines + [(line, None) for line in outcome]


def _keys(form: Form, width: int) -> Line:
    field = form.fields[form.row]
    keys = {"↵": "finish" if form.page == "Install" else "next"}
    if field.takes_words:
        return filled(key_hints(keys | {"↑↓": "choose", "Esc": "quit"}, width), width, "footer")
    if field.turn:
        keys |= {"space": "on/off"} if isinstance(field.value, bool) else {"←→": "change"}
    keys |= {"J K": "move"} if form.page == "Pills" else {}
    keys |= {"q": "quit", "b": "back", "↑↓": "choose", "p": "preview"}
    return filled(key_hints(keys, width), width, "footer")


def frame(form: Form, client_settings: ClientSettings, width: int, height: int) -> Frame:
    settings, field = form.choices.settings, form.fields[form.row]
    palette = palette_of(settings, client_settings.theme)

    def painted(*lines: Line) -> list[str]:
        return [palette.paint(padded(line, width)) for line in lines]

    session = sample(form.state, settings, client_settings)
    if form.page == "Budget" and form.state != "held":
        session.keeper.budget = form.choices.gauge(form.row)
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
    usual = max(0, min(chosen - room // 2, len(body) - room))
    start = max(usual, min(usual + form.scrolled, len(body) - room))
    form.scrolled = start - usual
    seen = body[start : start + room]
    if start + room < len(body) and room > 2:
        seen[-1] = ([soft("   ↓ more")], None)
    clicks: list[Click] = [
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
