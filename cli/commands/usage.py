"""`cockpit usage`."""

from typing import Any

import click

from ...config.spelling import did_you_mean
from ...history.queries import usage as report
from ..client_options import client_option
from ..indexing import project_option, since_option, until_option
from ..options import completing, flag, json_option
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
def usage(grouping: str, **options: Any) -> None:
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
    if options["as_json"] and options["as_csv"]:
        raise click.UsageError("give either --json or --csv")
    if grouping == "limits":
        from ..views.limits import show as show_limits

        if options.pop("branch") is not None:
            raise click.UsageError("a limit's rise cannot be told by branch; leave out --branch")
        show_limits(**options)
    else:
        show(grouping, **options)
