"""`cockpit city`."""

import os
import sys
from collections.abc import Mapping

import click

from ...config import paths
from ...config.errors import CockpitError
from ...state import files
from ...state.running import note_running
from ..options import flag
from ..settings import user_settings

port_option = click.option("--port", type=click.IntRange(0, 65535), help="0 is any free one.")
no_open_option = flag("--no-open", help="Only print the address.")


def announce(port: int, no_open: bool, ending: str, env: Mapping[str, str] = os.environ) -> None:
    """Prints the address to stdout.

    A terminal gets a one-time address, since a click hands it to a browser.
    """
    from ...city.access import one_time_url, url_of
    from ...city.openers import show

    click.echo(one_time_url(port) if sys.stdout.isatty() else url_of(port))
    click.echo(ending, err=True)
    has_desktop = sys.platform == "darwin" or any(
        map(env.get, ("DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"))
    )
    if has_desktop and not no_open:
        try:
            show(one_time_url(port), env)
        except (CockpitError, OSError) as error:
            click.echo(f"No browser was opened: {error}.", err=True)


@click.command()
@port_option
@no_open_option
def city(port: int | None, no_open: bool) -> None:
    """Show your agents at work in a small city, in the browser.

    It is served on 127.0.0.1 alone, on port 4777 unless `city.port` says otherwise. In a terminal, the
    address lets one browser in for good. Into a pipe, it ends in the secret, for scripts.

    \b
    Example:
      cockpit city --port 4800 --no-open
    """
    from ...city.server import serve

    port = user_settings().city_port if port is None else port
    if files.is_locked(paths.city_lock(port)):
        announce(port, no_open, f"The city is being served on port {port} already.")
    else:
        note_running("cockpit city")
        serve(port, lambda taken: announce(taken, no_open, "Ctrl+C ends it."))
