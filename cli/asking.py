"""`cockpit usage`, `day` and `search`. `shortcut.py` knows their options too."""

from collections.abc import Callable
from datetime import date
from typing import Any

import click

from ..history.usage import GROUPINGS
from . import day_view, search_view, usage_view
from .completion import completing
from .history_options import json_option, project_option, read_day, since_option, until_option
from .output import Misuse
from .shortcut import MOST_RESULTS


def _run(show: Callable[..., None], *arguments: object, **options: object) -> None:
    try:
        show(*arguments, **options)
    except Misuse as error:
        raise click.UsageError(str(error)) from None


@click.command()
@click.argument(
    "grouping", metavar=f"[{'|'.join(GROUPINGS)}]", default="daily", shell_complete=completing(*GROUPINGS)
)
@since_option
@until_option
@project_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="For a spreadsheet.")
def usage(grouping: str, **options: Any) -> None:
    """Show what all sessions have cost, also those that Claude Code has deleted.

    \b
    Examples:
      cockpit usage --since 7d
      cockpit usage project --csv
    """
    _run(usage_view.show, grouping, **options)


@click.command()
@click.argument("which", metavar="[DATE]", callback=read_day, required=False)
@project_option
@click.option("--md", is_flag=True, help="A summary in Markdown, for a stand-up.")
@json_option
def day(which: date | None, **options: Any) -> None:
    """Show what was done on one day: 2026-03-11, today, yesterday or 7d.

    \b
    Example:
      cockpit day yesterday --md
    """
    _run(day_view.show, which, **options)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@since_option
@until_option
@project_option
@click.option(
    "--limit", type=click.IntRange(1, MOST_RESULTS), help="So many results.  [default: 20; with --json, 1000]"
)
@json_option
def search(text: tuple[str, ...], **options: Any) -> None:
    """Find files, commands, prompts, errors, projects and agent types. All the words must match.

    \b
    Example:
      cockpit search npm test --since 7d
    """
    if text == ("-h",):  # Beside other words it is text, as in `ls -lh`.
        click.echo(click.get_current_context().get_help())
        return
    _run(search_view.show, *text, **options)
