"""`cockpit demo`."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import click

from ...config import editor, paths
from ...config.options import OPTIONS, STYLES, checked
from ...config.themes import THEMES
from ...model.finder import by_id
from ...panes import printing
from ...panes.desk import Desk
from ...tmux.server import Tmux, TmuxError
from ..city import announce, no_open_option, port_option
from ..completion import completing
from ..output import terminal_columns
from .conversation import Conversation
from .script import play
from .stage import SESSION_ID, Stage, scratch_home

_TMUX_CONF = """\
set -g mouse on
set -g status off
set -g escape-time 20
set -g destroy-unattached on
"""
_KEEPER_PATIENCE_S = 3.0
_COLUMNS_IN_A_PIPE = 120


@click.command()
@click.option(
    "--style",
    metavar="NAME",
    shell_complete=completing(*STYLES),
    default="filled",
    help="filled, rounded, powerline or ascii.",
)
@click.option(
    "--theme",
    metavar="NAME",
    shell_complete=completing(*THEMES),
    default="auto",
    help="dark, light or colorblind.",
)
@click.option("--speed", type=click.FloatRange(0.1, 100), default=1.0, help="2 plays it twice as fast.")
@click.option("--city", is_flag=True, help="Fill the city instead, in the browser.")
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
    values[OPTIONS["alerts.kinds"]] = []  # Nobody's desktop should hear of a demo.
    for ending in (signal.SIGTERM, signal.SIGHUP):  # The scratch home must go all the same.
        signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    with scratch_home() as home:
        for option, value in values.items():
            editor.store(paths.config_file(), option, value)
        if city:
            from ...city.server import serve
            from .town import playing

            with playing(home, speed):
                serve(port or 0, lambda taken: announce(taken, no_open, "Ctrl+C ends the demo.", desktop))
            return
        if not terminal_columns() or os.environ.get("TERM", "dumb") == "dumb":
            _print_frames(Stage(home))
        elif lack := _lack_of_tmux():
            _in_this_terminal(Stage(home), speed)
            click.echo(f"That was the pills alone: {lack}.")
        else:
            _in_tmux(home, speed)
    click.echo("\nRun `cockpit up` to try this with Claude Code, or `cockpit install` to keep it.")


def _lack_of_tmux() -> str:
    try:
        Tmux.required(outside=True)
    except TmuxError as error:
        return str(error).partition(". ")[0]
    return "" if sys.stdin.isatty() else "tmux needs a keyboard"


def _print_frames(stage: Stage) -> None:
    for beat in play(stage):
        deadline = time.monotonic() + _KEEPER_PATIENCE_S
        while True:
            line = stage.line(_COLUMNS_IN_A_PIPE, color=False)
            if any(text in line for text in beat.shows.split("|")) or time.monotonic() > deadline:
                break
            time.sleep(0.05)
        if beat.caption:
            tab = (
                printing.frame(Desk(beat.tab), lambda: by_id(SESSION_ID), 76, styled=False)
                if beat.tab and stage.tokens
                else ""
            )
            click.echo(f"{beat.caption}\n{textwrap.indent(line, '  ')}\n")
            if tab:
                click.echo(textwrap.indent(f"{tab}\n", "    "))


def _in_tmux(home: Path, speed: float) -> None:
    """On a server of its own, which ends with the demo."""
    # The exact count would otherwise start the user's own Claude Code.
    (home / "bin").mkdir()
    (home / "bin/claude").write_text("#!/bin/sh\necho the demo has no Claude Code to ask >&2\n")
    (home / "bin/claude").chmod(0o700)
    os.environ["PATH"] = f"{home}/bin:{os.environ.get('PATH', os.defpath)}"
    (home / "tmux.conf").write_text(_TMUX_CONF)
    tmux = Tmux(str(home / "tmux"))
    plays = paths.module_command("cli.demo.conversation", str(speed))
    try:
        command = tmux.command("-u", "-f", str(home / "tmux.conf"), "new-session", "--", *plays)
        subprocess.run(command, cwd=home, check=False)
    finally:
        with suppress(TmuxError):
            tmux.run(["kill-server"])


def _in_this_terminal(stage: Stage, speed: float) -> None:
    click.echo("\x1b[?1049h\x1b[?25l", nl=False)
    try:
        Conversation(stage).play(play(stage), speed, lambda _tab: None)
    finally:
        click.echo("\x1b[?1049l\x1b[?25h", nl=False)
