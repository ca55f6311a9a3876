"""The options that the commands of the history share."""

from collections.abc import Callable
from datetime import date
from functools import partial

import click

from ..config.errors import CockpitError
from ..history.dates import day_named, moment_named


def _read(
    named: Callable[[str], date], _context: click.Context, _: click.Parameter, text: str | None
) -> date | None:
    try:
        return None if text is None else named(text)
    except CockpitError as error:
        raise click.BadParameter(str(error)) from None


read_day, read_moment = partial(_read, day_named), partial(_read, moment_named)
project_option = click.option(
    "--project", metavar="DIR", help="Only this one: its folder, or that folder's name."
)
json_option = click.option("--json", "as_json", is_flag=True, help="For a program.")
since_option = click.option(
    "--since",
    metavar="DATE",
    callback=read_moment,
    help="From this day or time: 2026-03-11, Mar 11, 7d or 90m.",
)
until_option = click.option(
    "--until", metavar="DATE", callback=read_moment, help="Up to and including this day."
)
