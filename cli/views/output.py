"""How the commands print."""

import os
import sys
import textwrap
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

import click

from ...config import paths
from ...text.cells import cells
from ...text.clean import paragraphs, printable, summary

_PROBLEMS = 5


def can_show_a_screen() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"


def has_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, **style: Any) -> str:
    """`click.style`, which by itself takes no notice of NO_COLOR or of a dumb terminal."""
    return click.style(text, **style) if style and has_color() else text


def echo(text: str, **style: Any) -> None:
    click.echo(styled(text, **style))


def terminal_columns() -> int | None:
    if not sys.stdout.isatty():
        return None
    import shutil  # Slow to import, and not needed for output into a pipe.

    return shutil.get_terminal_size().columns


def print_json(data: object) -> None:
    import json  # Slow to import, and only needed for --json.

    click.echo(json.dumps(data, indent=2))


def print_csv(titles: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Quotes text that a spreadsheet would take for a formula."""
    import csv

    def cell(value: object) -> object:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    csv.writer(sys.stdout, lineterminator="\n").writerows([titles, *(map(cell, row) for row in rows)])
    sys.stdout.flush()


def shortened(text: str) -> str:
    """Safe to print, with `~` for the home folder."""
    return printable(paths.with_tilde(text))


def wrap(text: str, width: int, **options: Any) -> list[str]:
    if cells(text) == len(text):
        return textwrap.wrap(text, width, **options)
    import wcwidth  # Slow to import, and only wide letters need it.

    return wcwidth.wrap(text, width, **options)


def hanging(head: str, text: str, margin: int | None = None, **style: Any) -> None:
    """`text` beside `head`, wrapped at spaces in a terminal, so that a path or a command can be copied."""
    start = cells(click.unstyle(head))
    margin = start if margin is None else margin
    lines = wrap(
        text,
        max(margin + 20, (terminal_columns() or 10**6) - 1),
        initial_indent=" " * start,
        subsequent_indent=" " * margin,
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [line.lstrip(" ") for line in lines]
    click.echo(head + f"\n{' ' * margin}".join(styled(line, **style) for line in lines))


def say(text: str, **style: Any) -> None:
    words = text.lstrip(" ")
    hanging(" " * (len(text) - len(words)), shortened(words), **style)


def confirm(question: str, outcome_of_no: str) -> None:
    """Ends the command unless the user agrees. Ctrl+C and a closed stdin count as no."""
    try:
        if click.confirm(question):
            return
    except click.Abort:
        click.echo()
    raise click.ClickException(f"{outcome_of_no}. To go ahead without being asked, add --yes")


@contextmanager
def handing_back(text: str, noun: str) -> Generator[None]:
    """After a failure, prints what the user typed, which may have come from a pipe."""
    try:
        yield
    except BaseException:
        if text.strip():
            click.echo("\n".join([f"Your {noun} was not sent:", *paragraphs(text), ""]), err=True)
        raise


def warn(text: str, label: str = "Warning") -> None:
    hanging(styled(f"{label}: ", fg="yellow", bold=True), shortened(text))


def say_problems(problems: list[str]) -> None:
    """Those of config.toml."""
    for problem in problems[:_PROBLEMS]:
        click.echo(f"config.toml: {summary(problem, 400)}", err=True)
    if more := len(problems[_PROBLEMS:]):
        click.echo(f"config.toml: and {more} more. `cockpit doctor` lists them", err=True)
