"""What each key of config.toml means, and which values it takes."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, cast

from .errors import CockpitError
from .features import PRIORITY, ROW_BREAK, TABS
from .model_names import plain_name
from .prices import PRICES
from .settings import ALERT_KINDS, Settings
from .spelling import did_you_mean
from .themes import THEMES, TONES
from .typed import SECONDS, minutes_of_day, number_in, seconds_in

STYLES = ("filled", "rounded", "powerline", "ascii")
DESKTOP_MODES = ("auto", "system", "terminal", "off")
_COLOR_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")


class Option(NamedTuple):
    key: str
    parse: Callable[[object], object]  # Raises a ValueError that says which values it takes.
    meaning: str

    @property
    def attribute(self) -> str:
        return self.key.replace(".", "_")

    @property
    def default(self) -> object:
        value: object = getattr(Settings, self.attribute, "")
        return list(cast("tuple[str, ...]", value)) if isinstance(value, tuple) else value


def spelling(word: str) -> str:
    """The one spelling that names are compared in."""
    return word.strip().lower().replace("colour", "color").replace("color-blind", "colorblind")


class Names:
    """Parses a value that must be one of the given names."""

    def __init__(self, *names: str) -> None:
        self.names = names

    def __call__(self, value: object) -> Any:
        name, names = spelling(str(value)), self.names
        if name not in names:
            raise ValueError(
                f"{value!r} is unknown{did_you_mean(name, names)}; choose from {', '.join(names)}"
            )
        return name


def _items(value: object) -> list[Any] | None:
    """A list as it is, or the words of a text."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return cast("list[Any]", value) if isinstance(value, list) else None


class _ListOfNames(Names):
    def __call__(self, value: object) -> list[str]:
        if (items := _items(value)) is None:
            raise ValueError(f'takes a list such as ["context", "cost"], not {value!r}')
        chosen = list(map(super().__call__, items))
        if twice := next((name for name in chosen if name != ROW_BREAK and chosen.count(name) > 1), None):
            raise ValueError(f"names {twice} twice")
        return chosen


def _tools(value: object) -> list[str]:
    if (items := _items(value)) is None or not all(isinstance(each, str) for each in items):
        raise ValueError(f'takes a list of tools such as ["Skill", "mcp__docs__*"], not {value!r}')
    return [each.strip() for each in items]


def _number(low: float, high: float, whole: bool = False, unit: str = "") -> Callable[[object], float]:
    """`unit` is `%`, or `s` or `d` for a duration, which the user may type in any other unit of time."""

    def parse(value: object) -> float:
        text = str(value).strip().removesuffix(unit if unit == "%" else "")
        if isinstance(value, float) and not whole:
            number = value
        elif unit in SECONDS and (seconds := seconds_in(text)) is not None:
            number = round(seconds / SECONDS[unit], 9)
        else:
            number = number_in(text, high, has_fine_decimals=not whole and not unit)
        if number is None or not low <= number <= high or (whole and not number.is_integer()):
            raise ValueError(f"takes a {'whole ' * whole}number from {low} to {high:,}, not {value!r}")
        return int(number) if number.is_integer() else float(number)

    return parse


_percent, _seconds = _number(0, 100, unit="%"), partial(_number, unit="s")
_whole, _days = partial(_number, whole=True), partial(_number, whole=True, unit="d")
_PILLS, _PRIORITY = _ListOfNames(*PRIORITY, ROW_BREAK), _ListOfNames(*PRIORITY)


def _text(longest: int) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if not isinstance(value, str) or len(value) > longest or "\0" in value:
            raise ValueError(f"takes text of up to {longest} characters")
        return value

    return parse


_SWITCH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def _switch(value: object) -> bool:
    if spelling(str(value)) not in _SWITCH:
        raise ValueError(f"takes true or false, not {value!r}")
    return _SWITCH[spelling(str(value))]


def _desktop(value: object) -> str:
    is_on = _SWITCH.get(spelling(str(value)))
    return Names(*DESKTOP_MODES)(value if is_on is None else "auto" if is_on else "off")


def _hours(value: object) -> str:
    """A range of times in the form `22:00-07:30`, however the user spelled it."""
    times = [minutes_of_day(part) for part in re.split("[-–]| to ", str(value))]
    if not str(value).strip():
        return ""
    if len(times) != 2 or None in times or times[0] == times[1]:
        raise ValueError(f'takes two local times such as "22:00-07:30", not {value!r}')
    return "-".join("{:02}:{:02}".format(*divmod(int(minutes or 0), 60)) for minutes in times)


def _sgr(color: str) -> str:
    if re.fullmatch(r"#[0-9a-f]{6}", color):
        return "2;{};{};{}".format(*bytes.fromhex(color[1:]))
    if color in _COLOR_NAMES:
        return f"5;{_COLOR_NAMES.index(color)}"
    if re.fullmatch(r"[0-9]{1,3}", color) and int(color) < 256:
        return f"5;{int(color)}"
    raise ValueError(
        f'takes "TEXT" or "TEXT on FILL", each 0 to 255, #rrggbb or a name like red, not {color!r}'
    )


def color_pair(value: object) -> list[str]:
    """`"16 on #ffaf00"` as a theme spells it: [text, fill], the fill empty when not given."""
    text, _, fill = spelling(str(value)).partition(" on ")
    return [_sgr(text.strip()), _sgr(fill.strip()) if fill else ""]


def _color(value: object) -> str:
    if value != "":
        color_pair(value)
    return spelling(str(value))


def tmux_key(value: object) -> str:
    if not re.fullmatch(r"([CM]-){0,2}([A-Za-z0-9*+@^_|]|F[0-9]{1,2}|Space|Tab)", str(value).strip()):
        raise ValueError(f"takes a tmux key such as a, C-g or F5, not {value!r}")
    return str(value).strip()


def _price(value: object) -> str | dict[str, float]:
    if isinstance(value, str) and plain_name(value) in PRICES:
        return value
    if not isinstance(value, dict):
        raise ValueError(f"takes a listed model's id, or {{ input = 3, output = 15 }}, not {value!r}")
    kinds = Names("input", "output", "cache_read", "cache_write_5m", "cache_write_1h", "fast")
    given = cast("dict[str, object]", value)
    return {kinds(kind.replace("-", "_")): _number(0, 10**6)(price) for kind, price in given.items()}


def price_option(model: str) -> Option:
    """An entry of `[prices]`, whose keys are the user's to choose."""

    def parse(value: object) -> object:
        price = _price(value)
        if isinstance(price, dict) and plain_name(model) not in PRICES and {"input", "output"} - price.keys():
            raise ValueError("needs both input and output, since that model is not listed")
        return price

    return Option(f"prices.{model}", parse, "")


def _own_pill(value: object) -> dict[str, object]:
    given = cast("dict[str, object]", value) if isinstance(value, dict) else {"run": value}
    keys, pill = Names("run", "interval_s", "timeout_s", "shown"), dict[str, object]()
    for name, each in given.items():
        key = keys(name.replace("-", "_"))
        pill[key] = _switch(each) if key == "shown" else OPTIONS[f"command.{key}"].parse(each)
    if not pill.get("run"):
        raise ValueError('needs a command, as in run = "date +%H:%M"')
    return pill


def own_pill_option(name: str) -> Option:
    """An entry of `[pills]`, whose keys are the user's to choose."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,15}", name := spelling(name)):
        raise CockpitError(f"pills.{name}: a name is a letter, and up to 15 more letters, digits, _ or -")
    if name in (*PRIORITY, ROW_BREAK):
        raise CockpitError(f"pills.{name}: a built-in pill has that name")
    return Option(f"pills.{name}", _own_pill, "")


OPTIONS = {
    option.key: option
    for option in (
        Option("statusline.pills", _PILLS, "The pills, in order. `break` starts a new row"),
        Option("statusline.priority", _PRIORITY, "Pills that stay longer than all others, first longest"),
        Option("statusline.max_rows", _whole(1, 10), "Past this many rows, pills drop out"),
        Option(
            "statusline.style",
            Names(*STYLES),
            "`filled`, `ascii`, or with a Nerd Font `rounded`, `powerline`",
        ),
        Option(
            "statusline.theme",
            Names("auto", "colorblind", *THEMES),
            "`auto` (as Claude Code), `dark`, `light`, `colorblind`, `dark-colorblind`, `light-colorblind`",
        ),
        Option("context.warn_points", _percent, "Amber within this many percentage points of compaction"),
        Option("context.danger_points", _percent, "Red within this many"),
        Option("limits.warn_percent", _percent, "A limit turns amber at this share"),
        Option("limits.danger_percent", _percent, "And red at this one"),
        Option("currency.symbol", _text(8), "The sign of a second currency, such as `€`"),
        Option("currency.rate", _number(0, 10**7), "How much of it one US dollar buys; 0 hides it"),
        Option("git.interval_s", _seconds(1, 3600), "Seconds between looks for changes that no agent made"),
        Option("changes.keep_mb", _whole(0, 100_000), "Room for the copies that undo needs; 0 keeps none"),
        Option("command.run", _text(4096), "A shell command; its first line of output is the `command` pill"),
        Option("command.interval_s", _seconds(1, 86400), "Seconds between its runs"),
        Option("command.timeout_s", _seconds(0.1, 60), "Seconds after which it is killed"),
        Option("pane.tab", Names(*TABS), "The tab that a side pane opens on"),
        Option("pane.width", _whole(0, 500), "Its columns, from 30; 0 is 38% of the window, up to 100"),
        Option("pane.key", tmux_key, "The key after tmux's prefix, if it is free"),
        Option("team.stuck_timeout_s", _seconds(1, 10**6), "An agent with no progress for so long is stuck"),
        Option("history.keep_days", _days(0, 10_000), "Days for which detail is kept; 0 for ever"),
        Option("history.billing_day", _whole(1, 31), "The day on which `usage monthly` begins a month"),
        Option("alerts.kinds", _ListOfNames(*ALERT_KINDS), "What you are alerted to"),
        Option("alerts.message", _switch, "A message in tmux"),
        Option("alerts.mark", _switch, "A mark on the window, in tmux's status bar"),
        Option("alerts.bell", _switch, "The terminal's bell"),
        Option("alerts.desktop", _desktop, "A desktop notification: `auto`, `system`, `terminal` or `off`"),
        Option("alerts.command", _text(4096), "A shell command, which gets the alert as JSON on stdin"),
        Option("alerts.command_timeout_s", _seconds(0.1, 600), "Seconds after which it is killed"),
        Option("alerts.limit_percent", _percent, "The share of a plan's limit that alerts; 0 for never"),
        Option(
            "alerts.cache_s", _seconds(0, 3600), "Rings so many seconds before a cache goes cold; 0 never"
        ),
        Option("alerts.remind_s", _seconds(0, 86400), "Seconds after which a wait rings again; 0 for never"),
        Option("alerts.away_s", _seconds(0, 86400), "Seconds with no key after which you are not looking"),
        Option("alerts.quiet_hours", _hours, "When nothing rings, such as `22:00-07:30`"),
        Option("city.port", _whole(1, 65535), "The city's port on 127.0.0.1"),
        Option("city.serve", _switch, "Whether the city is served in the background while a session lives"),
        Option("city.editor", _text(4096), "The program behind the city's Editor button; it gets the folder"),
        *(
            Option(f"buildings.{name}", _tools, "More tools that are used there; `*` stands for any text")
            for name in ("town_hall", "library", "workshop", "laboratory", "post_office", "warehouse")
        ),
        *(Option(f"colors.{tone}", _color, "Replaces the theme's colours for this tone") for tone in TONES),
    )
}


def option_named(key: str, own_pills: Iterable[str] = ()) -> Option:
    """The lists of pills take the names of the user's `own_pills` too."""
    section, _, model = key.strip().partition(".")
    if spelling(section) == "prices" and model:
        return price_option(model)
    if spelling(section) == "pills" and model:
        return own_pill_option(model)
    name = spelling(key).replace("-", "_")
    if name not in OPTIONS:
        same_ending = [known for known in OPTIONS if known.endswith(f".{name.rpartition('.')[2]}")]
        hint = f" (did you mean {same_ending[0]}?)" if len(same_ending) == 1 else did_you_mean(name, OPTIONS)
        raise CockpitError(f"there is no setting {key}{hint}")
    option = OPTIONS[name]
    if option.parse in (_PILLS, _PRIORITY):
        return option._replace(
            parse=_ListOfNames(*cast(Names, option.parse).names, *map(spelling, own_pills))
        )
    return option


def checked(option: Option, value: object) -> object:
    try:
        return option.parse(value)
    except ValueError as error:
        raise CockpitError(f"{option.key}: {error}") from None
