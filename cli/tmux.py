"""`cockpit tmux`."""

import sys
import time

import click

from ..config.options import OPTIONS, checked
from ..config.reader import read_settings
from ..tmux import keys, segment
from ..tmux.server import Tmux, TmuxError
from .output import styled

_key_option = click.option("--key", help="The key after the prefix.  [default: pane.key, which is a]")


def _wanted(key: str | None) -> str:
    return str(checked(OPTIONS["pane.key"], key)) if key else read_settings().pane_key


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
    """Put our keys and our status segment into tmux.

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
      cockpit tmux bind --key y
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
    click.echo("`cockpit tmux status --add` shows in the status bar who works and who waits.")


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
    click.echo(f"# For who works, who waits and today's cost, put {segment.FORMAT} into status-right.")


@tmux.command()
@click.option("--add", is_flag=True, help="Put it at the start of status-right, until the server ends.")
@click.option("--remove", is_flag=True, help="Take it out again.")
def status(add: bool, remove: bool) -> None:
    """Print the segment for tmux's status bar: who waits, who works, and today's cost.

    The keeper keeps it in an option, so tmux runs nothing to draw it. In tmux.conf:

    \b
      set -g status-right '#{@cockpit-status} %H:%M'
      set -g status-right-length 80

    \b
    Example:
      cockpit tmux status
    """
    if add and remove:
        raise click.UsageError("give either --add or --remove")
    if add:
        click.echo("It is in status-right now." if segment.add(_running()) else "It is there already.")
        click.echo(f"To keep it, put {segment.FORMAT} into status-right in your tmux.conf.")
    elif remove:
        click.echo("It is gone." if segment.remove(_running()) else "It was not put there by --add.")
    else:
        from ..reports.board import Board

        board = Board()
        board.refresh(time.time())
        board.recount()
        is_ascii = board.settings.statusline_style == "ascii"
        click.echo(segment.segment(board.situation.counts, board.today.cost_usd, is_ascii, styled=False))
        if sys.stdout.isatty():
            click.echo(
                styled("`cockpit tmux status --add` puts this into tmux's status bar.", dim=True), err=True
            )
