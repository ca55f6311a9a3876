"""The pages of the setup screen: each is a list of fields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ...budget.orders import Action
from ...config.options import OPTIONS, STYLES
from ...config.settings import ALERT_KINDS
from ...config.themes import THEMES
from ..ordering import DEEDS
from .choices import BudgetChoice, Choices, PillChoice

T = TypeVar("T")
_PILLS = {
    "brand": "Our name; it warns of a mistake in config.toml",
    "activity": "Working, and for how long; or waiting",
    "budget": "The budget nearest to its end",
    "agents": "Agents that run now",
    "git": "Repository, branch and changed files",
    "context": "How full the context is",
    "cost": "The session, the last turn and the pace",
    "5h": "The plan's 5-hour limit",
    "7d": "The plan's 7-day limit",
    "model": "Model and effort",
    "cache": "The cache's share, and when it goes cold",
    "command": "The output of your own `command.run`",
    "vim": "The prompt's vim mode",
    "pr": "The branch's pull request",
    "name": "The session's title",
    "profile": "Which Claude Code profile this is",
    "lines": "Lines added and removed",
    "duration": "How long the session has been open",
    "break": "Starts a new row",
}
_ALERTS = {
    "permission": "A tool waits for your permission",
    "question": "Claude asks you a question",
    "plan": "A plan waits for your approval",
    "form": "An MCP server has a form",
    "link": "An MCP server has a link to open",
    "input": "An agent needs your input",
    "finished": "A turn has finished",
    "error": "An API error has ended a turn",
    "context": "Compaction is near",
    "limit": "A plan's limit is near",
    "budget": "A budget is near its end, or spent",
}
_THEMES = {
    "auto": "As Claude Code's own",
    "colorblind": "Dark or light as Claude Code, without green and red",
}
_STYLES = {"filled": "Works with any font", "ascii": "No symbols and no fills"}


@dataclass(frozen=True)
class Field:
    name: str
    value: bool | str  # A switch, or what is chosen or typed.
    hint: str
    turn: Callable[[int], object] | None = None  # To the next choice, or with -1 to the one before.
    retype: Callable[[str], object] | None = None
    heading: str = ""  # Of the group that it begins.
    state: str = ""  # Of the preview, in which it can be seen.
    problem: str = ""


def _next(choices: Sequence[T], present: T, step: int) -> T:
    return choices[(choices.index(present) + step) % len(choices) if present in choices else 0]


def _setting(
    choices: Choices, key: str, values: Sequence[object], hint: str = "", heading: str = ""
) -> Field:
    option, settings = OPTIONS[key], choices.settings
    value: object = getattr(settings, option.attribute)
    return Field(
        key.partition(".")[2].replace("_", " "),
        value if isinstance(value, bool) else str(value),
        hint or option.meaning,
        lambda step: setattr(settings, option.attribute, _next(values, value, step)),
        heading=heading,
    )


def pills(choices: Choices) -> list[Field]:
    def field(pill: PillChoice) -> Field:
        state = "budget" if pill.name == "budget" else ""
        return Field(pill.name, pill.is_on, _PILLS[pill.name], lambda _: choices.toggle(pill), state=state)

    return list(map(field, choices.pills))


def look(choices: Choices) -> list[Field]:
    style, theme = choices.settings.statusline_style, choices.settings.statusline_theme
    return [
        _setting(choices, "statusline.style", STYLES, _STYLES.get(style, "Needs a Nerd Font")),
        _setting(
            choices,
            "statusline.theme",
            ("auto", *THEMES[:2], "colorblind", *THEMES[2:]),
            _THEMES.get(theme, f"For a {theme.partition('-')[0]} terminal"),
        ),
        _setting(choices, "statusline.max_rows", (1, 2, 3, 4)),
    ]


def alerts(choices: Choices) -> list[Field]:
    def field(kind: str) -> Field:
        is_on, heading = kind in choices.settings.alerts_kinds, "When" if kind == ALERT_KINDS[0] else ""
        return Field(kind, is_on, _ALERTS[kind], lambda _: choices.toggle_alert(kind), heading=heading)

    switch = (True, False)
    return [
        _setting(choices, "alerts.message", switch, heading="How"),
        _setting(choices, "alerts.mark", switch),
        _setting(choices, "alerts.bell", switch),
        _setting(choices, "alerts.desktop", ("auto", "system", "terminal", "off"), "A desktop notification"),
        *map(field, ALERT_KINDS),
    ]


def _budget(budget: BudgetChoice) -> list[Field]:
    def turn(step: int) -> None:
        budget.action = _next(list[Action](DEEDS), budget.action, step)

    is_share, title = budget.scope.scope == "limit", budget.scope.title
    amount = Field(
        "percent" if is_share else "dollars",
        budget.typed,
        "Type a number; empty for no budget",
        retype=partial(setattr, budget, "typed"),
        heading=title[0].upper() + title[1:] + (", with its team" if budget.scope.scope == "each" else ""),
        problem=budget.problem and f"It takes {budget.problem}",
    )
    return [amount, Field("when spent", budget.action, f"It {DEEDS[budget.action]}", turn)]


def budgets(choices: Choices) -> list[Field]:
    return [field for budget in choices.budgets for field in _budget(budget)]


def install(choices: Choices) -> list[Field]:
    places = {
        "user": "In every session",
        "project": "In this folder's sessions",
        "nowhere": "Only in those that `cockpit up` starts",
    }

    def turn(step: int) -> None:
        choices.place = _next(list(places), choices.place, step)

    return [Field("install for", choices.place, places[choices.place], turn)]


PAGES = {"Pills": pills, "Look": look, "Alerts": alerts, "Budget": budgets, "Install": install}
