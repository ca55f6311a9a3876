"""`cockpit tmux`."""

import sys

import click

from ...config import editor, paths
from ...config.options import OPTIONS, checked
from ...config.reader import read_settings
from ...install import tmux_conf
from ...install.tmux_conf import KEYS, SEGMENT
from ...tmux import keys, status_bar
from ...tmux.server import Tmux, TmuxError
from .. import tmux_parts
from ..errors import Group
from ..options import flag
from ..views.output import styled

_key_option = click.option("--key", help="The key after the prefix.  [default: pane.key, which is a]")
_save_option = flag("--save", help="Also in your tmux.conf, for every later tmux server.")


def _wanted(key: str | None) -> str:
    return str(checked(OPTIONS["pane.key"], key)) if key else read_settings().pane_key


def _running() -> Tmux:
    server = Tmux.required(outside=True)
    if not server.is_running():
        raise TmuxError("no tmux server is running. Start one, or give --save")
    return server


def _saves(part: str, is_on: bool) -> bool:
    """Changes tmux.conf. Returns whether that is all that there is to do, since no server runs."""
    tmux_parts.save(tmux_conf.saved() - {part} | ({part} if is_on else set[str]()))
    return not Tmux.required(outside=True).is_running()


@click.group(cls=Group)
def tmux() -> None:
    """Put our keys and our status segment into tmux.

    \b
    Example:
      cockpit tmux conf
    """


@tmux.command()
@_key_option
@_save_option
def bind(key: str | None, save: bool) -> None:
    """Bind the keys in the running tmux server; with --save, for good.

    Where the key is in use, it takes a free one and says which.

    \b
    Example:
      cockpit tmux bind --key y
    """
    wanted = _wanted(key)
    if save and key:
        editor.store(paths.config_file(), OPTIONS["pane.key"], wanted)
    if save and _saves(KEYS, True):
        return
    server = _running()
    taken, prefix = keys.bind(server, wanted), keys.prefix_of(server)
    if taken != wanted:
        click.echo(f"{prefix} {wanted} is in use, so we took {prefix} {taken}.")
    click.echo(f"Press {styled(f'{prefix} {taken}', bold=True)}, and then:")
    for names, (label, _) in (keys.ACTIONS | {keys.MENU_KEYS: ("Menu", "")}).items():
        click.echo(f"  {' or '.join(names):12}{label}")
    if not save:
        click.echo("`cockpit tmux bind --save` keeps them for every later tmux server.")
    click.echo("`cockpit tmux status --add` shows in the status bar who works and who waits.")


@tmux.command()
@_save_option
def unbind(save: bool) -> None:
    """Take the keys out of the running tmux server.

    \b
    Example:
      cockpit tmux unbind
    """
    if save and _saves(KEYS, False):
        return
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
    click.echo(f"# For who works, who waits and today's cost, put {status_bar.FORMAT} into status-right.")


@tmux.command()
@flag("--add", help="Put it at the start of status-right, until the server ends.")
@flag("--remove", help="Take it out again.")
@_save_option
def status(add: bool, remove: bool, save: bool) -> None:
    """Print the segment for tmux's status bar: who waits, who works, and today's cost.

    It is kept in a tmux option, so tmux runs nothing to draw it. In tmux.conf:

    \b
      set -g status-right '#{@cockpit-status} %H:%M'
      set -g status-right-length 80

    \b
    Example:
      cockpit tmux status
    """
    if (add and remove) or (save and not (add or remove)):
        raise click.UsageError("give either --add or --remove")
    if save and _saves(SEGMENT, add):
        return
    if add:
        click.echo("It is in status-right now." if status_bar.add(_running()) else "It is there already.")
        if not save:
            click.echo("With --save, every later tmux server has it too.")
    elif remove:
        click.echo("It is gone." if status_bar.remove(_running()) else "It was not put there by --add.")
    else:
        from ...reports.session_list import read_session_list

        session_list = read_session_list().count_today()
        is_ascii = session_list.settings.statusline_style == "ascii"
        counts, today_usd = session_list.statuses.counts, session_list.today.cost_usd
        click.echo(status_bar.segment(counts, today_usd, is_ascii, styled=False))
        if sys.stdout.isatty():
            hint = "`cockpit tmux status --add` puts this into tmux's status bar."
            click.echo(styled(hint, dim=True), err=True)
