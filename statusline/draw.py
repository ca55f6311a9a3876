"""A session in, rows of pills out."""

from ..config.settings import PRIORITY, ROW_BREAK
from ..config.themes import theme, theme_name
from .catalog import PILLS
from .layout import lay_out
from .paint import paint
from .session import Session
from .styles import Style

_MARGIN = 4  # Columns that Claude Code keeps for itself.
_ALWAYS_FIRST = 3  # Activity, context and cost. A red pill comes next.


def draw(session: Session, columns: int, color: bool = True, colorfgbg: str = "") -> str:
    """The rows for a terminal that is `columns` wide."""
    settings, clients = session.settings, session.slow.settings
    style = Style(settings.statusline_style, color)
    pills = [
        (name, None if name == ROW_BREAK else PILLS[name](session)) for name in settings.statusline_pills
    ]
    width = columns - _MARGIN - 2 * clients.padding
    warnings = [name for name, pill in pills if pill and pill.tone == "danger"]
    priority = [*settings.statusline_priority, *PRIORITY[:_ALWAYS_FIRST], *warnings, *PRIORITY]
    rows = lay_out(pills, width, settings.statusline_max_rows, priority, style)
    name = theme_name(settings.statusline_theme, clients.theme, colorfgbg)
    return "\n".join(
        paint(row, style, theme(name, settings.colors, number) if color else None)
        for number, row in enumerate(rows)
        if row
    )
