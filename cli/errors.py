"""How a command fails: in one line, with no traceback."""

import io
import sys
from collections.abc import Generator
from contextlib import contextmanager

import click

from ..config.errors import CockpitError
from ..text.clean import summary


@contextmanager
def plain_errors() -> Generator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportUnknownMemberType]
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly.
    except (CockpitError, OSError) as error:
        raise click.ClickException(summary(str(error), 1000)) from None
