"""`cockpit up`."""

import math
import os
import re
import shutil
import sys
from contextlib import suppress

import click

from ..config import paths
from ..config.errors import CockpitError
from ..config.reader import read_settings
from ..install.client_version import installed_version
from ..install.one_run import client_arguments
from ..sources.process import ClientProcess
from ..tmux import keys
from ..tmux.jump import WAITS_IF_IT_FAILS
from ..tmux.server import Tmux, TmuxError, as_format
from ..tmux.side_panes import Controller
from .pane import tab_named

_NO_CONVERSATION = {"-p", "--print", "-v", "--version", "-h", "--help"}
_OF_THE_PANE = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--tab", metavar="TAB", help="The tab to open the side pane on.")
@click.option("--env-of", type=int, hidden=True)
@click.argument("arguments", metavar="[-- CLAUDE ARGS]", nargs=-1, type=click.UNPROCESSED)
def up(tab: str | None, env_of: int | None, arguments: tuple[str, ...]) -> None:
    """Start Claude Code with the pills, the keys and a side pane.

    It needs no install, and changes none of your settings. Outside tmux, it starts a tmux session.

    \b
    Example:
      cockpit up --tab diffs -- --continue
    """
    if env_of:
        _take_environment(env_of)
    settings, client = read_settings(), shutil.which("claude")
    tab = tab_named(tab) if tab else None
    if not client:
        raise CockpitError("there is no `claude` on PATH. `cockpit demo` needs none")
    given = client_arguments(list(arguments), installed_version())  # Here, a mistake can still be read.
    if set(arguments) & _NO_CONVERSATION:
        os.execv(client, ["claude", *given])
    tmux = Tmux.required(outside=True)
    if not Tmux.of_this_terminal():
        _start_session(
            tmux, ["up", *(["--tab", tab] if tab else []), "--env-of", str(os.getpid()), "--", *arguments]
        )
    pane = os.environ.get("TMUX_PANE", "")
    try:
        key = keys.bind(tmux, settings.pane_key, keep=True)
        is_open = Controller(tmux, pane, settings.pane_width).open(tab, settings.pane_tab, floats=False)
        opens = (
            "has the tabs' keys" if is_open else "floats the tabs: this window is too narrow for a side pane"
        )
        click.echo(f"cockpit: {keys.prefix_of(tmux)} {key} {'m' if is_open else 'p'} {opens}.")
    except TmuxError as error:
        click.echo(f"cockpit: no side pane: {error}", err=True)
    sys.stdout.flush()
    os.execv(client, ["claude", *given])


def _take_environment(pid: int) -> None:
    """A tmux server that was already running gives a new pane its own variables, and not the user's.

    They are read from the command that the user typed, since arguments would show them to everyone.
    """
    if typed_in := ClientProcess(pid, math.inf).environment():  # macOS may hide it.
        ours = {name: os.environ[name] for name in _OF_THE_PANE if name in os.environ}
        os.environ.clear()
        os.environ.update(typed_in | ours)


def _start_session(tmux: Tmux, arguments: list[str]) -> None:
    """Becomes its tmux client, and so never returns."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CockpitError("`cockpit up` needs a terminal")
    taken: list[str] = []
    with suppress(TmuxError):  # No server yet.
        taken = tmux.run(["list-sessions", "-F", "#{session_name}"])
    folder = re.sub(r"\W+", "-", os.path.basename(os.getcwd())).strip("-") or "claude"
    name, count = folder, 1
    while name in taken:
        count += 1
        name = f"{folder}-{count}"
    command = [*WAITS_IF_IT_FAILS, *paths.module_command("cli.main", *arguments)]
    tmux.become_client("new-session", "-s", name, "-c", as_format(os.getcwd()), "--", *command)
