"""How a command fails: in one line, with no traceback."""

from collections.abc import Generator
from contextlib import contextmanager

import click

from ..config.errors import CockpitError
from ..text.clean import summary
from .output import print_any_text


@contextmanager
def plain_errors() -> Generator[None]:
    try:
        print_any_text()
        yield
    except BrokenPipeError:
        raise  # click ends quietly.
    except (CockpitError, OSError) as error:
        raise click.ClickException(summary(str(error), 1000)) from None


def end_with(error: BaseException) -> None:
    """As any command would, for one that click did not start."""

    def fail() -> None:
        with plain_errors():
            raise error

    click.Command("cockpit", callback=fail).main([])
