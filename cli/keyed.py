"""For a command that a tmux key can run."""

import io
from collections.abc import Callable, Generator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TypeVar

import click

from ..config.errors import CockpitError
from ..text.clean import summary
from ..tmux.server import Tmux, TmuxError

Command = TypeVar("Command", bound=Callable[..., None])


def key_option(command: Command) -> Command:
    return click.option("--from-key", "key_pane", metavar="%N", hidden=True)(command)


@contextmanager
def answering(key_pane: str | None) -> Generator[None]:
    """What a command prints from a tmux key would cover the pane. It becomes a message."""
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
