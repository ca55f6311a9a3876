"""`cockpit usage`."""

import time
from collections.abc import Callable
from datetime import date

import click

from ...clients.catalog import client_named
from ...config.errors import CockpitError
from ...config.prices import Prices
from ...config.spelling import did_you_mean
from ...history.dates import Period
from ...history.health import skipped_lines
from ...history.index.store import Store
from ...history.queries import usage as report
from ...history.queries.filters import Scope, branch_named
from ..client_options import client_option
from ..indexing import from_history, project_in, project_option, since_option, until_option
from ..options import completing, flag, json_option
from ..settings import user_settings
from ..views.usage import show

GROUPINGS = (*report.GROUPINGS, "limits")
_ALIASES = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "block": "blocks",
    **{f"{name}s": name for name in ("session", "project", "model", "agent", "commit", "client")},
    "branches": "branch",
    "limit": "limits",
}


@click.command()
@click.argument("grouping", metavar="[GROUPING]", default="daily", shell_complete=completing(*GROUPINGS))
@since_option
@until_option
@project_option
@client_option
@click.option("--branch", metavar="NAME", help="Only what was spent on this git branch.")
@json_option
@flag("--csv", "as_csv", help="For a spreadsheet.")
def usage(
    grouping: str,
    since: date | None,
    until: date | None,
    project: str | None,
    client: str | None,
    branch: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Show what all sessions have cost, also those that their client has deleted.

    GROUPING is daily, weekly, monthly, session, project, branch, commit, model, agent, client or blocks.
    `limits` shares out the rise of your plan's limits among the sessions.

    \b
    Examples:
      cockpit usage --since 7d
      cockpit usage project --csv
    """
    if (grouping := _ALIASES.get(grouping.lower(), grouping.lower())) not in GROUPINGS:
        hint = did_you_mean(grouping, GROUPINGS)
        raise click.UsageError(f"there is no grouping {grouping!r}{hint}; choose from {', '.join(GROUPINGS)}")
    if as_json and as_csv:
        raise click.UsageError("give either --json or --csv")
    if grouping == "limits" and branch is not None:
        raise click.UsageError("a limit's rise cannot be told by branch; leave out --branch")

    def scope_in(store: Store) -> Scope:
        known_branch = branch if branch is None else branch_named(store.db, branch)
        return Scope(Period(since, until), project_in(store, project), known_branch, client)

    if grouping == "limits":
        _limits(scope_in, client, as_json, as_csv)
    else:
        show(*_usage(grouping, scope_in), as_json, as_csv)


def _usage(grouping: str, scope_in: Callable[[Store], Scope]) -> tuple[report.Usage, list[int]]:
    """With the number of broken lines in each file that has any; 0 for one that cannot be read at all."""
    settings = user_settings()

    def work(store: Store) -> tuple[report.Usage, list[int]]:
        scope, prices = scope_in(store), Prices(settings.prices)
        if grouping == "commit":
            from ...history.commits import settle  # It runs git.

            settle(store)
        found = report.usage_of(store.db, grouping, scope, prices, settings.history_billing_day)
        return found, [count for _, count in skipped_lines(store.db)]

    return from_history(work, settings, with_events=grouping == "commit")


def _limits(scope_in: Callable[[Store], Scope], client: str | None, as_json: bool, as_csv: bool) -> None:
    from ...history.queries.limits import Shares, limit_shares, projects_and_titles
    from ..views import limits as view

    if client and "statusline" not in (named := client_named(client)).capabilities:
        raise CockpitError(
            f"the rise of a limit cannot be shared out for {named.title}, which runs no status line"
        )
    settings = user_settings()

    def work(store: Store) -> tuple[Scope, list[Shares], view.Named]:
        found = limit_shares(store.db, scope := scope_in(store), Prices(settings.prices), time.time())
        return scope, found, projects_and_titles(store.db)

    view.show(*from_history(work, settings, with_events=False), as_json, as_csv)
