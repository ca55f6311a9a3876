"""How the commands print. It does without click, as the reports of `shortcut.py` do."""

import io
import os
import re
import sys
import textwrap
from typing import Any

from ..config import paths
from ..text.clean import printable

_COLORS = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}


class Misuse(Exception):
    """Arguments that make no sense, found before anything was done."""


def print_any_text() -> None:
    """What the terminal's encoding lacks becomes a question mark."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportUnknownMemberType]


def echo(text: str = "", nl: bool = True, err: bool = False) -> None:
    print(text + "\n" * nl, end="", file=sys.stderr if err else sys.stdout, flush=True)


def can_show_a_screen() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"


def has_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    codes = [code for code in (fg and _COLORS[fg], bold and 1, dim and 2) if code]
    return "".join(f"\x1b[{code}m" for code in codes) + f"{text}\x1b[0m" if codes and has_color() else text


def unstyled(text: str) -> str:
    return re.sub(r"\x1b\[\d+m", "", text) if "\x1b" in text else text


def terminal_columns() -> int | None:
    if not sys.stdout.isatty():
        return None
    import shutil  # Slow, and a report for a program has no use for it.

    return shutil.get_terminal_size().columns


def print_json(data: object) -> None:
    import json  # Slow, and a report for a person has no use for it.

    echo(json.dumps(data, indent=2))


def shortened(text: str) -> str:
    """Safe to print, with `~` for the home folder."""
    return printable(paths.with_tilde(text))


def hanging(head: str, text: str, margin: int | None = None, **style: Any) -> None:
    """`text` beside `head`, wrapped at spaces in a terminal, so that a path or a command can be copied."""
    start = len(unstyled(head))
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
    echo(head + f"\n{' ' * margin}".join(styled(line, **style) if style else line for line in lines))


def say(text: str, **style: Any) -> None:
    words = text.lstrip(" ")
    hanging(" " * (len(text) - len(words)), shortened(words), **style)
