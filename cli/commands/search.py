"""`cockpit search`."""

from datetime import date

import click

from ...history.dates import Period
from ...history.index.store import Store
from ...history.queries import search as finding
from ...history.queries.filters import Scope
from ..client_options import client_option
from ..indexing import from_history, project_in, project_option, since_option, until_option
from ..options import json_option
from ..settings import user_settings
from ..views.search import show


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@since_option
@until_option
@project_option
@client_option
@click.option(
    "--limit", type=click.IntRange(1, 10**6), help="So many results.  [default: 20; with --json, 1000]"
)
@json_option
def search(
    text: tuple[str, ...],
    since: date | None,
    until: date | None,
    project: str | None,
    client: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """Find words in prompts, replies, paths, commands and errors. All the words must match.

    \b
    Example:
      cockpit search npm test --since 7d
    """
    if text == ("-h",):  # Beside other words, `-h` is text to find, as in `ls -h`.
        click.echo(click.get_current_context().get_help())
        return
    words = finding.words_of(" ".join(text))
    period = Period(since, until)
    most = limit or (1000 if as_json else 20)
    settings = user_settings()

    def work(store: Store) -> tuple[list[finding.Result], str]:
        scope = Scope(period, project_in(store, project), client=client)
        found = finding.search(store.db, words, scope, most + 1)
        return found, "" if found else finding.what_was_searched(store.db, scope, settings.history_keep_days)

    results, searched = from_history(work, settings, with_words=True)
    show(results, most, words, searched, as_json)
