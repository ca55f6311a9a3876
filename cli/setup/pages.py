"""The pages of the setup screen: each is a list of fields."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from ...config.features import ROW_BREAK
from ...config.options import DESKTOP_MODES, OPTIONS, STYLES
from ...config.settings import ALERT_KINDS
from ...config.themes import THEMES
from ...install.tmux_conf import KEYS, SEGMENT
from ...statusline.catalog import PILLS, description_of
from ...text.clean import capitalized
from ..rule_changes import ACTION_WORDS
from .choices import BudgetChoice, Choices, PillChoice

_ALERTS = {
    "permission": "A tool waits for your permission",
    "question": "Claude asks you a question",
    "plan": "A plan waits for your approval",
    "form": "An MCP server has a form",
    "link": "An MCP server has a link to open",
    "input": "An agent needs your input",
    "finished": "A turn has finished",
    "error": "An API error has ended a turn",
    "loop": "An agent repeats a call that fails",
    "collision": "Two sessions edit one file",
    "context": "Compaction is near",
    "limit": "A plan's limit is near",
    "budget": "A budget is near its end, or spent",
}
_THEMES = {
    "auto": "As Claude Code's own",
    "colorblind": "Dark or light as Claude Code, without green and red",
}
_STYLES = {"filled": "Works with any font", "ascii": "No symbols and no fills"}


class Field(Struct):
    name: str
    value: bool | str  # A switch, or what is chosen or typed.
    hint: str
    turn: Callable[[int], object] | None = None  # Goes to the next choice, or with -1 to the previous.
    retype: Callable[[str], object] | None = None
    heading: str = ""  # The heading of the group that this field begins.
    state: str = ""  # The state of the preview in which this field's effect can be seen.
    problem: str = ""
    takes_words: bool = False  # Otherwise only an amount can be typed.


def _turner(holder: object, attribute: str, values: Sequence[object]) -> Callable[[int], None]:
    """What steps the holder's attribute through the values."""
    present = getattr(holder, attribute)

    def turn(step: int) -> None:
        index = values.index(present) + step if present in values else 0
        setattr(holder, attribute, values[index % len(values)])

    return turn


def _setting(
    choices: Choices, key: str, values: Sequence[object], hint: str = "", heading: str = ""
) -> Field:
    option, settings = OPTIONS[key], choices.settings
    value: object = getattr(settings, option.attribute)
    return Field(
        key.partition(".")[2].replace("_", " "),
        value if isinstance(value, bool) else str(value),
        hint or option.meaning,
        _turner(settings, option.attribute, values),
        heading=heading,
    )


def pills(choices: Choices) -> list[Field]:
    def field(pill: PillChoice) -> Field:
        other = "Starts a new row" if pill.name == ROW_BREAK else "Your own command"
        hint = description_of(pill.name) if pill.name in PILLS else other
        state = {"budget": "budget", "spend": "gateway"}.get(pill.name, "")
        return Field(pill.name, pill.is_on, hint, lambda _: choices.toggle(pill), state=state)

    return list(map(field, choices.pills))


def _own_pill(choices: Choices) -> list[Field]:
    own = choices.own

    def retype(attribute: str, text: str) -> None:
        setattr(own, attribute, text)
        choices.show_own_pills()

    def turn(step: int) -> None:
        _turner(own, "interval_s", (2, 10, 60, 600))(step)
        choices.show_own_pills()

    def typed(name: str, attribute: str, hint: str, heading: str, problem: str) -> Field:
        value, change = getattr(own, attribute), partial(retype, attribute)
        return Field(name, value, hint, None, change, heading, "", problem, takes_words=True)

    return [
        typed("name", "name", "Type one, such as k8s", "Add a pill of your own", own.name_problem),
        typed("command", "run", "Type a shell command; its first line is shown", "", own.run_problem),
        Field("every", f"{own.interval_s:g} s", "How often it runs", turn),
    ]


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
        *_own_pill(choices),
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
        _setting(choices, "alerts.desktop", DESKTOP_MODES, "A desktop notification"),
        _setting(choices, "alerts.cache_s", (0, 60, 120), "Seconds before a cache goes cold; 0 for never"),
        *map(field, ALERT_KINDS),
    ]


def _budget(budget: BudgetChoice) -> list[Field]:
    turn = _turner(budget, "action", [*ACTION_WORDS])

    is_share, title = budget.scope.scope == "limit", budget.scope.title
    amount = Field(
        "percent" if is_share else "dollars",
        budget.typed,
        "Type a number; empty for no budget",
        retype=partial(setattr, budget, "typed"),
        heading=capitalized(title) + (", with its team" if budget.scope.scope == "each" else ""),
        problem=budget.problem and f"It takes {budget.problem}",
    )
    return [amount, Field("when spent", budget.action, f"It {ACTION_WORDS[budget.action]}", turn)]


def budgets(choices: Choices) -> list[Field]:
    return [field for budget in choices.budgets for field in _budget(budget)]


def install(choices: Choices) -> list[Field]:
    places = {
        "user": "In every session",
        "project": "In this folder's sessions",
        "nowhere": "Only in those that `cockpit up` starts",
    }
    parts = {
        KEYS: ("keys", f"Behind `prefix {choices.settings.pane_key}`: side panes, sessions and a menu"),
        SEGMENT: ("status bar", "Who waits, who works, and today's cost"),
    }

    def switch(part: str) -> Field:
        name, hint = parts[part]
        heading = "In tmux" * (part == tmux.offered[0])
        return Field(name, part in tmux.wanted, hint, lambda _: tmux.toggle(part), heading=heading)

    tmux, turn = choices.tmux, _turner(choices, "place", [*places])
    return [Field("install for", choices.place, places[choices.place], turn), *map(switch, tmux.offered)]


PAGES = {"Pills": pills, "Look": look, "Alerts": alerts, "Budget": budgets, "Install": install}
