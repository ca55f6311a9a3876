"""`cockpit tmux`."""

import click

from ..config import paths
from ..config.options import OPTIONS, checked
from ..config.reader import read_settings
from ..tmux import keys
from ..tmux.server import Tmux, TmuxError
from .output import styled

_key_option = click.option("--key", help="The key after the prefix.  [default: pane.key, which is a]")


def _wanted(key: str | None) -> str:
    return str(checked(OPTIONS["pane.key"], key)) if key else read_settings(paths.config_file()).pane_key


def _running() -> Tmux:
    server = Tmux.required(outside=True)
    try:
        server.run(["list-sessions"])
    except TmuxError:
        raise TmuxError(
            "no tmux server is running. `cockpit tmux conf` prints the keys for tmux.conf"
        ) from None
    return server


@click.group()
def tmux() -> None:
    """Put the side panes' keys into tmux.

    \b
    Example:
      cockpit tmux conf
    """


@tmux.command()
@_key_option
def bind(key: str | None) -> None:
    """Bind the keys in the running tmux server, until it ends.

    Where the key is in use, it takes a free one and says which.

    \b
    Example:
      cockpit tmux bind --key g
    """
    server, wanted = _running(), _wanted(key)
    taken, prefix = keys.bind(server, wanted), keys.prefix_of(server)
    if taken != wanted:
        click.echo(f"{prefix} {wanted} is in use, so we took {prefix} {taken}.")
    click.echo(f"Press {styled(f'{prefix} {taken}', bold=True)}, and then:")
    for names, label in {
        **{names: label for names, (label, _) in keys.ACTIONS.items()},
        keys.MENU_KEYS: "Menu",
    }.items():
        click.echo(f"  {' or '.join(names):12}{label}")
    click.echo("To keep them, add what `cockpit tmux conf` prints to your tmux.conf.")


@tmux.command()
def unbind() -> None:
    """Take the keys out of the running tmux server.

    \b
    Example:
      cockpit tmux unbind
    """
    click.echo("The keys are gone." if keys.unbind(_running()) else "No keys of ours were bound.")


@tmux.command()
@_key_option
def conf(key: str | None) -> None:
    """Print the lines for tmux.conf.

    \b
    Example:
      cockpit tmux conf --key C-g
    """
    server, chosen = Tmux.of_this_terminal(), _wanted(key)
    if server and not key:
        chosen = keys.free_key(server, chosen, keep=True)
    click.echo(f"# agent-cockpit: the prefix, {chosen}, and then m for a menu\n{keys.conf(chosen)}", nl=False)
