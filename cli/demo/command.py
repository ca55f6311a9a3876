"""`cockpit demo`."""

import os
import signal
import subprocess
import sys
import textwrap
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from ...config import editor, paths
from ...config.options import OPTIONS, STYLES, checked
from ...config.themes import THEMES
from ...panes import printing
from ...panes.frame import Frame
from ...reports.target import find_session
from ...state import files
from ...system.threads import polling
from ...tmux.server import Tmux, TmuxError
from ..commands.city import announce, no_open_option, port_option
from ..options import completing, flag
from ..views.output import terminal_columns
from .conversation import Conversation
from .sandbox import SESSION_ID, Sandbox, scratch_home
from .script import play

_TMUX_CONF = """\
set -g mouse on
set -g status off
set -g escape-time 20
set -g destroy-unattached on
"""
_WAIT_FOR_KEEPER_S = 3.0
_COLUMNS_IN_A_PIPE = 120
_STYLES_HELP = "filled, rounded, powerline or ascii."
_name = partial(click.option, metavar="NAME")


@click.command()
@_name("--style", shell_complete=completing(*STYLES), default="filled", help=_STYLES_HELP)
@_name("--theme", shell_complete=completing(*THEMES), default="auto", help="dark, light or colorblind.")
@click.option("--speed", type=click.FloatRange(0.1, 100), default=1.0, help="2 plays it twice as fast.")
@flag("--city", help="Fill the city instead, in the browser.")
@port_option
@no_open_option
def demo(style: str, theme: str, speed: float, city: bool, port: int | None, no_open: bool) -> None:
    """Play a scripted session through the real hooks, pills and tabs.

    It runs in a scratch home on a tmux server of its own, and needs no account and no Claude Code.
    Without a terminal it prints a few frames and exits.

    \b
    Example:
      cockpit demo --style ascii --speed 2
    """
    if not city and (no_open or port is not None):
        raise click.UsageError("--port and --no-open go with --city")
    desktop = dict(os.environ)
    chosen = {OPTIONS["statusline.style"]: style, OPTIONS["statusline.theme"]: theme}
    values = {option: checked(option, value) for option, value in chosen.items()}
    values[OPTIONS["alerts.kinds"]] = []  # A demo sends no alerts to the real desktop.
    for ending in (signal.SIGTERM, signal.SIGHUP):  # Exit in good order, to remove the scratch home.
        signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    with scratch_home() as home:
        for option, value in values.items():
            editor.store(paths.config_file(), option, value)
        if city:
            from ...city.server import serve
            from .city_script import playing

            with playing(home, speed):
                serve(port or 0, lambda taken: announce(taken, no_open, "Ctrl+C ends the demo.", desktop))
            return
        if not terminal_columns() or os.environ.get("TERM", "dumb") == "dumb":
            _print_frames(Sandbox(home))
        elif reason := _why_no_tmux():
            _in_this_terminal(Sandbox(home), speed)
            click.echo(f"That was the pills alone: {reason}.")
        else:
            _in_tmux(home, speed)
    click.echo("\nRun `cockpit up` to try this with Claude Code, or `cockpit install` to keep it.")


def _why_no_tmux() -> str:
    try:
        Tmux.required(outside=True)
    except TmuxError as error:
        return str(error).partition(". ")[0]
    return "" if sys.stdin.isatty() else "tmux needs a keyboard"


def _print_frames(sandbox: Sandbox) -> None:
    for step in play(sandbox):
        line = ""
        for _ in polling(_WAIT_FOR_KEEPER_S):
            line = sandbox.line(_COLUMNS_IN_A_PIPE, color=False)
            if any(text in line for text in step.shows.split("|")):
                break
        if step.caption:
            click.echo(f"{step.caption}\n{textwrap.indent(line, '  ')}\n")
            if step.tab and sandbox.tokens:
                tab = printing.frame(Frame(step.tab), lambda: find_session(SESSION_ID), 76, styled=False)
                click.echo(textwrap.indent(f"{tab}\n", "    "))


def _in_tmux(home: Path, speed: float) -> None:
    """Plays the demo on a private tmux server, which ends with it."""
    # The Context tab's exact count would otherwise start the user's own Claude Code.
    stand_in = f"{home}/bin/claude"
    files.replace(stand_in, b"#!/bin/sh\necho the demo has no Claude Code to ask >&2\n")
    os.chmod(stand_in, 0o700)
    os.environ["PATH"] = f"{home}/bin:{os.environ.get('PATH', os.defpath)}"
    (home / "tmux.conf").write_text(_TMUX_CONF)
    tmux = Tmux(str(home / "tmux"))
    plays = paths.module_command("cli.demo.conversation", str(speed))
    try:
        command = tmux.command("-u", "-f", str(home / "tmux.conf"), "new-session", "--", *plays)
        subprocess.run(command, cwd=home, check=False)  # The user's terminal, so it has no deadline.
    finally:
        with suppress(TmuxError):
            tmux.run(["kill-server"])


def _in_this_terminal(sandbox: Sandbox, speed: float) -> None:
    click.echo("\x1b[?1049h\x1b[?25l", nl=False)
    try:
        Conversation(sandbox).play(play(sandbox), speed, lambda _step: None)
    finally:
        click.echo("\x1b[?1049l\x1b[?25h", nl=False)
