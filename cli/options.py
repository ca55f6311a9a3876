"""The options that commands of every kind share."""

import re
from collections.abc import Callable
from functools import partial

import click

from ..config.errors import CockpitError

Command = Callable[..., None]

flag = partial(click.option, is_flag=True)
json_option = flag("--json", "as_json", help="For a program.")
yes_option = flag("--yes", "-y", help="Do not ask.")


def session_option(
    use: str = " [default: this window's, this folder's, the newest]",
) -> Callable[[Command], Command]:
    """`use` says what the command does with the session, or without one."""
    names = "An id or its start, a nickname, the client's name for it, or a team."
    return click.option("--session", metavar="SESSION", help=f"{names} {use}")


def completing(*words: str) -> Callable[[object, object, str], list[str]]:
    return lambda _context, _parameter, start: [word for word in words if word.startswith(start)]


def parsed_by(parse: Callable[[str], object]) -> Callable[..., object]:
    """A callback that reports what `parse` refuses as a wrong value of that option."""

    def callback(_context: object, _parameter: object, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except (CockpitError, ValueError) as error:
            raise click.BadParameter(str(error)) from None

    return callback


class TakesText(click.Command):
    """click would take a text such as `- fix this`, or the end of `run ls -la`, for options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        known = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        options, texts, words = list[str](), list[str](), iter(args[:end])
        for word in words:
            option = next((each for each in known if word.partition("=")[0] in each.opts), None)
            if option and self.takes_option(texts):
                options.append(word if option.is_flag or "=" in word else f"{word}={next(words, '')}")
            elif self.takes_option(texts) and re.fullmatch(r"--?[A-Za-z][\w-]*(=\S*)?", word):
                options.append(word)  # For click to refuse.
            else:
                texts.append(word)
        return super().parse_args(ctx, [*options, "--", *texts, *args[end + 1 :]])

    def takes_option(self, texts_before: list[str]) -> bool:
        return True


def options(*each: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(each):
            command = option(command)
        return command

    return decorate
