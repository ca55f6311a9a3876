"""How a command fails: in one line, with no traceback."""

import io
import sys
from collections.abc import Generator
from contextlib import contextmanager

import click

from ..config.errors import CockpitError
from ..config.spelling import did_you_mean
from ..text.clean import summary


@contextmanager
def plain_errors() -> Generator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):  # What its encoding lacks becomes a question mark.
        sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportUnknownMemberType]
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly.
    except (CockpitError, OSError) as error:
        raise click.ClickException(summary(str(error), 1000)) from None


class Group(click.Group):
    """Suggests a command for a mistyped one, which click does neither in all versions nor for lazy groups."""

    def hint(self, ctx: click.Context, word: str) -> str:
        return did_you_mean(word, self.list_commands(ctx))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        word = args[0]
        if not (ctx.resilient_parsing or word.startswith("-") or self.get_command(ctx, word)):
            ctx.fail(f"No such command {summary(word)!r}{self.hint(ctx, word)}")
        return super().resolve_command(ctx, args)
