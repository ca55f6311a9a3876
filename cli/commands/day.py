"""`cockpit day`."""

from datetime import date

import click

from ...config.prices import Prices
from ...history.index.store import Store
from ...history.queries import day as report
from ...history.queries.filters import Scope
from ...history.queries.standup import markdown
from ..client_options import client_option
from ..indexing import date_argument, from_history, project_in, project_option
from ..options import flag, json_option
from ..settings import user_settings
from ..views.day import print_day
from ..views.output import print_json


@click.command()
@date_argument
@project_option
@client_option
@flag("--md", help="A summary in Markdown, for a stand-up.")
@json_option
def day(which: date | None, project: str | None, client: str | None, md: bool, as_json: bool) -> None:
    """Show what was done on one day: 2026-03-11, today, yesterday or 7d.

    \b
    Example:
      cockpit day yesterday --md
    """
    if md and as_json:
        raise click.UsageError("give either --md or --json")
    settings = user_settings()

    def work(store: Store) -> report.Day:
        scope = Scope(project=project_in(store, project), client=client)
        return report.day_of(store.db, which or date.today(), scope, Prices(settings.prices))

    found = from_history(work, settings)
    if as_json:
        print_json(report.data(found))
    elif md:
        click.echo(markdown(found), nl=False)
    else:
        print_day(found)
