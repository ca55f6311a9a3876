"""`cockpit demo`."""

import shutil
import signal
import sys
import textwrap
import time
from collections.abc import Iterable

import click

from ...config import editor, paths
from ...config.options import OPTIONS, checked
from ...text.cells import clip
from ..output import has_color, styled, terminal_columns
from .script import Beat, play
from .stage import Stage, scratch_home

_FRAME_S = 0.25
_KEEPER_PATIENCE_S = 3.0
_COLUMNS_IN_A_PIPE = 120


@click.command()
@click.option("--style", metavar="NAME", default="filled", help="filled, rounded, powerline or ascii.")
@click.option("--theme", metavar="NAME", default="auto", help="dark, light or colorblind.")
@click.option("--speed", type=click.FloatRange(0.1, 100), default=1.0, help="2 plays it twice as fast.")
def demo(style: str, theme: str, speed: float) -> None:
    """Play a scripted session through the real hooks and renderer.

    It runs in a scratch home, and needs no account and no Claude Code. Without a terminal it prints a
    few frames and exits.

    \b
    Example:
      cockpit demo --style ascii --speed 2
    """
    chosen = {OPTIONS["statusline.style"]: style, OPTIONS["statusline.theme"]: theme}
    values = {option: checked(option, value) for option, value in chosen.items()}
    for ending in (signal.SIGTERM, signal.SIGHUP):  # The scratch home must go all the same.
        signal.signal(ending, lambda number, _frame: sys.exit(128 + number))
    with scratch_home() as home:
        for option, value in values.items():
            editor.store(paths.config_file(), option, value)
        stage = Stage(home)
        if terminal_columns():
            _animate(stage, play(stage), speed)
        else:
            _print_frames(stage, play(stage))
    click.echo("\nRun `cockpit install` to have this in Claude Code.")


def _print_frames(stage: Stage, beats: Iterable[Beat]) -> None:
    for beat in beats:
        deadline = time.monotonic() + _KEEPER_PATIENCE_S
        while True:
            line = stage.line(_COLUMNS_IN_A_PIPE, color=False)
            if any(text in line for text in beat.shows.split("|")) or time.monotonic() > deadline:
                break
            time.sleep(0.05)
        if beat.caption:
            click.echo(f"{beat.caption}\n{textwrap.indent(line, '  ')}\n")


def _animate(stage: Stage, beats: Iterable[Beat], speed: float) -> None:
    """The conversation scrolls, and below it a few rows are drawn again and again in place."""
    click.echo("\x1b[?25l", nl=False)
    rows_drawn, caption = 0, ""
    try:
        for beat in beats:
            said, caption = beat.said, beat.caption or ("" if beat.said else caption)
            until = time.monotonic() + beat.seconds / speed
            while True:
                columns = shutil.get_terminal_size().columns
                above = [styled(clip(said, columns - 1), bold=said.startswith(">"))] if said else []
                rows = _footer(stage, caption, columns)
                up = f"\x1b[{rows_drawn}A" if rows_drawn else ""
                click.echo(
                    f"\r{up}" + "".join(f"{row}\x1b[K\n" for row in [*above, *rows]) + "\x1b[J", nl=False
                )
                said, rows_drawn = "", len(rows)
                if (left_s := until - time.monotonic()) <= 0:
                    break
                time.sleep(min(left_s, _FRAME_S))
    finally:
        click.echo("\x1b[?25h", nl=False)


def _footer(stage: Stage, caption: str, columns: int) -> list[str]:
    pills = stage.line(columns, has_color()).split("\n")
    words = [styled(line, dim=True) for line in textwrap.wrap(caption, max(10, columns - 4))]
    return ["", styled("─" * (columns - 1), dim=True), *(f"  {row}" for row in [*pills, "", *words])]
