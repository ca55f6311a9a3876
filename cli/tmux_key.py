"""Support for commands that a tmux key runs."""

import io
from collections.abc import Generator
from contextlib import contextmanager, redirect_stdout, suppress

import click

from ..config.errors import CockpitError
from ..text.clean import summary
from ..tmux.server import Tmux, TmuxError

key_option = click.option("--from-key", "key_pane", metavar="%N", hidden=True)


@contextmanager
def answering(key_pane: str | None) -> Generator[None]:
    """Shows the command's output and errors as a tmux message. Printed, they would cover the pane."""
    if not key_pane:
        yield
        return
    with redirect_stdout(printed := io.StringIO()):
        try:
            yield
        except (CockpitError, OSError) as error:
            click.echo(str(error))
    text = summary(" · ".join(line.strip(" .") for line in printed.getvalue().splitlines()), 600)
    with suppress(TmuxError):
        if text:
            Tmux.required().say(f"cockpit: {text}", key_pane, 6)
