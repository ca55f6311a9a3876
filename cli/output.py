"""How the commands print."""

import os
import sys
import textwrap
from typing import Any

import click

from ..config import paths
from ..text.clean import printable


def can_show_a_screen() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"


def has_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, **style: Any) -> str:
    return click.style(text, **style) if has_color() else text


def terminal_columns() -> int | None:
    if not sys.stdout.isatty():
        return None
    import shutil  # Slow, and a report for a program has no use for it.

    return shutil.get_terminal_size().columns


def print_json(data: object) -> None:
    import json  # Slow, and a report for a person has no use for it.

    click.echo(json.dumps(data, indent=2))


def shortened(text: str) -> str:
    """Safe to print, with `~` for the home folder."""
    return printable(paths.with_tilde(text))


def hanging(head: str, text: str, margin: int | None = None, **style: Any) -> None:
    """`text` beside `head`, wrapped at spaces in a terminal, so that a path or a command can be copied."""
    start = len(click.unstyle(head))
    margin = start if margin is None else margin
    lines = textwrap.wrap(
        text,
        max(margin + 20, (terminal_columns() or 10**6) - 1),
        initial_indent=" " * start,
        subsequent_indent=" " * margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [line.lstrip(" ") for line in lines]
    click.echo(head + f"\n{' ' * margin}".join(styled(line, **style) if style else line for line in lines))


def say(text: str, **style: Any) -> None:
    words = text.lstrip(" ")
    hanging(" " * (len(text) - len(words)), shortened(words), **style)
