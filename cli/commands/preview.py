"""`cockpit preview`."""

import os

import click

from ...config.options import OPTIONS, STYLES, checked
from ...config.reader import read_settings
from ...config.themes import THEMES
from ...sessions.ref import client_settings_in
from ...statusline.draw import draw
from ..options import completing
from ..samples import STATES, sample
from ..views.output import echo, has_color, say_problems, terminal_columns

_WIDTHS = (160, 80, 40)
_STYLES, _THEMES = "filled, rounded, powerline or ascii", "dark, light or colorblind"


def _default_widths() -> list[int]:
    columns = terminal_columns()
    return [columns, *(width for width in _WIDTHS if width < columns - 10)] if columns else list(_WIDTHS)


@click.command()
@click.option(
    "--width", "widths", type=click.IntRange(10, 1000), multiple=True, help="Columns; may be repeated."
)
@click.option(
    "--state",
    "states",
    type=click.Choice(list(STATES), case_sensitive=False),
    multiple=True,
    help="Only this state; may be repeated.",
)
@click.option("--style", metavar="NAME", shell_complete=completing(*STYLES), help=f"Try a style: {_STYLES}.")
@click.option("--theme", metavar="NAME", shell_complete=completing(*THEMES), help=f"Try a theme: {_THEMES}.")
@click.option("--color/--no-color", default=None, help="[default: in a terminal]")
def preview(
    widths: tuple[int, ...], states: tuple[str, ...], style: str | None, theme: str | None, color: bool | None
) -> None:
    """Draw your settings at several widths, for made-up sessions.

    \b
    Example:
      cockpit preview --style ascii --width 60
    """
    settings = read_settings()
    say_problems(settings.problems)
    for key, value in (("statusline.style", style), ("statusline.theme", theme)):
        if value:
            setattr(settings, OPTIONS[key].attribute, checked(OPTIONS[key], value))
    client_settings = client_settings_in(os.getcwd())
    color = has_color() if color is None else color
    for width in widths or _default_widths():
        echo(f"── {width} columns ".ljust(width - 2, "─"), bold=True)
        for state in states or STATES:
            echo(state, dim=True)
            rows = draw(
                sample(state, settings, client_settings), width, color, os.environ.get("COLORFGBG", "")
            )
            for row in rows.split("\n"):
                click.echo(f"  {row}", color=color)  # Claude Code has this margin too.
        click.echo()
