"""`cockpit preview`."""

import os

import click

from ..config import paths
from ..config.options import OPTIONS, STYLES, checked
from ..config.reader import read_settings
from ..config.themes import THEMES
from ..sources.client_settings import read_client_settings
from ..statusline.draw import draw
from ..text.clean import summary
from .completion import completing
from .output import has_color, styled, terminal_columns
from .samples import STATES, sample

_WIDTHS = (160, 80, 40)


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
@click.option(
    "--style",
    metavar="NAME",
    shell_complete=completing(*STYLES),
    help="Try a style: filled, rounded, powerline or ascii.",
)
@click.option(
    "--theme",
    metavar="NAME",
    shell_complete=completing(*THEMES),
    help="Try a theme: dark, light or colorblind.",
)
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
    for problem in settings.problems[:20]:
        click.echo(f"config.toml: {summary(problem, 400)}", err=True)
    for key, value in (("statusline.style", style), ("statusline.theme", theme)):
        if value:
            setattr(settings, OPTIONS[key].attribute, checked(OPTIONS[key], value))
    clients = read_client_settings(paths.profile(), os.getcwd())
    color = has_color() if color is None else color
    for width in widths or _default_widths():
        click.echo(styled(f"── {width} columns ".ljust(width - 2, "─"), bold=True))
        for state in states or STATES:
            click.echo(styled(state, dim=True))
            rows = draw(sample(state, settings, clients), width, color, os.environ.get("COLORFGBG", ""))
            for row in rows.split("\n"):
                click.echo(f"  {row}", color=color)  # Claude Code has this margin too.
        click.echo()
