"""`cockpit up`."""

import math
import os
import re
import shutil
import sys

import click

from ...clients.catalog import usual_client
from ...clients.client import Client
from ...config import paths
from ...config.errors import CockpitError
from ...config.reader import read_settings
from ...config.settings import Settings
from ...install.client_version import installed_version
from ...install.temporary import OF_ANOTHER_SESSION, client_arguments, prompt_arguments
from ...state import files
from ...system.process import ClientProcess
from ...tmux import keys
from ...tmux.server import Tmux, TmuxError, as_format
from ...tmux.session_panes import WAITS_IF_IT_FAILS
from ..client_options import starting_option
from ..pane import tab_named

_OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--tab", metavar="TAB", help="The tab to open the side pane on.")
@starting_option
@click.option("--env-of", type=int, hidden=True)
@click.option("--prompt-in", hidden=True)
@click.option("--no-pane", is_flag=True, hidden=True)
@click.argument("arguments", metavar="[-- CLIENT ARGS]", nargs=-1, type=click.UNPROCESSED)
def up(
    tab: str | None,
    client: Client | None,
    env_of: int | None,
    prompt_in: str | None,
    no_pane: bool,
    arguments: tuple[str, ...],
) -> None:
    """Start Claude Code with the pills, the keys and a side pane.

    It needs no install, and changes none of your settings. Outside tmux, it starts a tmux session.
    Another client gets the keys and the side pane.

    \b
    Example:
      cockpit up --tab diffs -- --continue
    """
    if env_of:
        _take_environment(env_of)
    settings, client = read_settings(), client or usual_client()
    tab = tab_named(tab) if tab else None
    if not (program := shutil.which(client.name)):
        raise CockpitError(f"there is no `{client.name}` on PATH. `cockpit demo` needs none")
    # Before tmux starts, so an error stays visible.
    has_pills = "statusline" in client.capabilities
    given = client_arguments(list(arguments), installed_version()) if has_pills else list(arguments)
    if set(arguments) & set(client.screenless_flags):
        os.execv(program, [client.name, *given])
    tmux = Tmux.required(outside=True)
    if not Tmux.of_this_terminal():
        options = ["--client", client.name, "--env-of", str(os.getpid()), *(["--tab", tab] if tab else [])]
        _start_session(tmux, ["up", *options, "--", *arguments])
    try:
        key = keys.bind(tmux, settings.pane_key, keep=True)
        if not no_pane:
            click.echo(f"cockpit: {keys.prefix_of(tmux)} {key} {_open_side_pane(tmux, tab, settings)}.")
    except TmuxError as error:
        click.echo(f"cockpit: no side pane: {error}", err=True)
    if prompt_in:
        given += prompt_arguments(os.fsdecode(files.read(prompt_in)))
        files.remove(prompt_in)  # `cockpit new` waits for this.
    sys.stdout.flush()
    os.execv(program, [client.name, *given])


def _open_side_pane(tmux: Tmux, tab: str | None, settings: Settings) -> str:
    """Returns a hint at the key that helps next."""
    from ...tmux.controller import Controller  # Imports libtmux, which `cockpit --help` does not need.

    controller = Controller(tmux, os.environ.get("TMUX_PANE", ""), settings.pane_width)
    if controller.open(tab, settings.pane_tab, floats=False):
        return "m has the tabs' keys"
    return "p floats the tabs: this window is too narrow for a side pane"


def _take_environment(pid: int) -> None:
    """A tmux server that was already running gives a new pane its own variables, and not the user's.

    The user's are read from the process that the user started: as arguments, anyone could see them.
    """
    if typed_in := ClientProcess(pid, math.inf).environment():  # macOS may hide it.
        ours = {name: os.environ[name] for name in _OF_THE_PANE if name in os.environ}
        os.environ.clear()
        kept = {name: value for name, value in typed_in.items() if name not in OF_ANOTHER_SESSION}
        os.environ.update(kept | ours | {"PWD": os.getcwd()})


def _start_session(tmux: Tmux, arguments: list[str]) -> None:
    """Starts a tmux session and becomes its tmux client, so it never returns."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CockpitError("`cockpit up` needs a terminal")
    taken = tmux.session_names()
    folder = re.sub(r"\W+", "-", os.path.basename(os.getcwd())).strip("-") or "claude"
    name, count = folder, 1
    while name in taken:
        count += 1
        name = f"{folder}-{count}"
    command = [*WAITS_IF_IT_FAILS, *paths.module_command("cli.main", *arguments)]
    tmux.become_client("new-session", "-s", name, "-c", as_format(os.getcwd()), "--", *command)
