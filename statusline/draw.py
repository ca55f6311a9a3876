"""A session in, rows of pills out."""

from ..config.settings import PRIORITY, ROW_BREAK
from ..config.themes import theme, theme_name
from .catalog import PILLS
from .layout import lay_out
from .paint import paint
from .session import Session
from .styles import Style

_MARGIN = 4  # Columns that Claude Code keeps for itself.
_ALWAYS_FIRST = 4  # Activity, budget, context and cost. A red pill comes next.


def draw(session: Session, columns: int, color: bool = True, colorfgbg: str = "") -> str:
    """The rows for a terminal that is `columns` wide."""
    settings, clients = session.settings, session.slow.settings
    style = Style(settings.statusline_style, color)
    names, first = settings.statusline_pills, settings.statusline_priority
    # Whatever the settings say, nobody is held without being told, and no budget fails in silence.
    if (gauge := session.slow.budget) and (gauge.release or gauge.obstacle or gauge.is_damaged):
        names, first = names if "budget" in names else ["budget", *names], ["budget", *first]
    pills = [(name, None if name == ROW_BREAK else PILLS[name](session)) for name in names]
    width = columns - _MARGIN - 2 * clients.padding
    warnings = [name for name, pill in pills if pill and pill.tone == "danger"]
    priority = [*first, *PRIORITY[:_ALWAYS_FIRST], *warnings, *PRIORITY]
    rows = lay_out(pills, width, settings.statusline_max_rows, priority, style)
    name = theme_name(settings.statusline_theme, clients.theme, colorfgbg)
    return "\n".join(
        paint(row, style, theme(name, settings.colors, number) if color else None)
        for number, row in enumerate(rows)
        if row
    )
