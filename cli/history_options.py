"""The options that the commands of the history share."""

from datetime import date
from typing import Any

import click

from ..config.errors import CockpitError
from ..history.dates import day_named


class _Day(click.ParamType[date]):
    name = "date"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date:
        try:
            return day_named(str(value))
        except CockpitError as error:
            self.fail(str(error), param, ctx)


DAY = _Day()
project_option = click.option(
    "--project", metavar="DIR", help="Only this one: its folder, or that folder's name."
)
json_option = click.option("--json", "as_json", is_flag=True, help="For a program.")
since_option = click.option("--since", type=DAY, help="From this day: 2026-03-11, today, yesterday or 7d.")
until_option = click.option("--until", type=DAY, help="Up to and including this day.")
