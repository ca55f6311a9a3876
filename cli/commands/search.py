"""`cockpit search`."""

from typing import Any

import click

from ..client_options import client_option
from ..indexing import project_option, since_option, until_option
from ..options import json_option
from ..views.search import show


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("text", nargs=-1, required=True)
@since_option
@until_option
@project_option
@client_option
@click.option(
    "--limit", type=click.IntRange(1, 10**6), help="So many results.  [default: 20; with --json, 1000]"
)
@json_option
def search(text: tuple[str, ...], **options: Any) -> None:
    """Find words in prompts, replies, paths, commands and errors. All the words must match.

    \b
    Example:
      cockpit search npm test --since 7d
    """
    if text == ("-h",):  # Beside other words, `-h` is text to find, as in `ls -h`.
        click.echo(click.get_current_context().get_help())
        return
    show(" ".join(text), **options)
