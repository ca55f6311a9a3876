"""Turns a session into rows of pills."""

from ..config.features import PRIORITY, ROW_BREAK
from ..config.themes import theme, theme_name
from .catalog import PILLS
from .layout import Style, lay_out
from .paint import paint
from .pill import Pill
from .pills.command import command_pill
from .session import Session

_MARGIN = 4  # Columns that Claude Code keeps for itself.
_ALWAYS_FIRST = 4  # Activity, budget, context and cost. A red pill comes next.


def _with(own: list[str], names: "tuple[str, ...] | list[str]") -> list[str]:
    others = [name for name in own if name not in names]
    return [each for name in names for each in ([name, *others] if name == "command" else [name])]


def _pill(name: str, session: Session) -> Pill | None:
    if name == ROW_BREAK:
        return None
    return PILLS[name](session) if name in PILLS else command_pill(session, name)


def draw(session: Session, columns: int, color: bool = True, colorfgbg: str = "") -> str:
    """The rows for a terminal that is `columns` wide."""
    settings, client_settings = session.settings, session.keeper.settings
    style = Style(settings.statusline_style, color)
    names, first = settings.statusline_pills, settings.statusline_priority
    # Whatever the settings say, a hold and a budget that is not enforced are always shown.
    if (gauge := session.keeper.budget) and (gauge.release or gauge.obstacle or gauge.is_damaged):
        names, first = names if "budget" in names else ["budget", *names], ["budget", *first]
    order = PRIORITY
    if own := list(settings.pills):  # Those that no list names go with `command`.
        names, order = (_with(own, each) for each in (names, PRIORITY))
    pills = [(name, _pill(name, session)) for name in names]
    width = columns - _MARGIN - 2 * client_settings.padding
    warnings = [name for name, pill in pills if pill and pill.tone == "danger"]
    priority = [*first, *PRIORITY[:_ALWAYS_FIRST], *warnings, *order]
    rows = lay_out(pills, width, settings.statusline_max_rows, priority, style)
    name = theme_name(settings.statusline_theme, client_settings.theme, colorfgbg)
    return "\n".join(
        paint(row, style, theme(name, settings.colors, number) if color else None)
        for number, row in enumerate(rows)
        if row
    )
