"""`--client`: as a filter on the history, and as the client to start."""

import click

from ..clients.catalog import CLIENTS, client_named
from ..clients.client import Client
from ..config.errors import CockpitError
from .options import completing, parsed_by

_ALL = [each.name for each in CLIENTS]
_LIVE = [each.name for each in CLIENTS if "live" in each.capabilities]


def _name(text: str) -> str:
    return client_named(text).name


def _live(text: str) -> Client:
    if (client := client_named(text)).name not in _LIVE:
        raise CockpitError(f"of {client.title} there is only the history; choose from {', '.join(_LIVE)}")
    return client


client_option = click.option(
    "--client",
    metavar="NAME",
    callback=parsed_by(_name),
    shell_complete=completing(*_ALL),
    help=f"Only this one: {', '.join(_ALL)}.",
)
starting_option = click.option(
    "--client",
    metavar="NAME",
    callback=parsed_by(_live),
    shell_complete=completing(*_LIVE),
    help=f"{' or '.join(_LIVE)}.  [default: the first that you have]",
)
