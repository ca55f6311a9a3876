"""`cockpit config`."""

import json
import os
import tomllib
from contextlib import suppress

import click

from ..config import editor, paths
from ..config.options import OPTIONS, Names, Option, checked, option_named
from ..config.reader import read_values
from ..config.user_files import write_whole
from ..text.clean import printable, summary
from ..text.redact import redact
from .completion import completing
from .output import print_json, shortened, styled


def _complete_value(context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    option = OPTIONS.get(context.params.get("key") or "")
    words = option.parse.names if option and isinstance(option.parse, Names) else ()
    words = ("true", "false") if option and isinstance(option.default, bool) else words
    return [word for word in words if word.startswith(start)]


def _report(problems: list[str]) -> None:
    """After the output, which holds the defaults for whatever is wrong."""
    if problems:
        lines = "".join(f"\n  {summary(problem, 400)}" for problem in problems[:20])
        raise click.ClickException(shortened(f"in {paths.config_file()}:") + lines)


def _hidden(value: object) -> object:
    return redact(value) if isinstance(value, str) else value


@click.group()
def config() -> None:
    """Show or change the settings. A change shows within a second.

    \b
    Example:
      cockpit config set statusline.style ascii
    """


@config.command()
@click.option("--json", "as_json", is_flag=True, help="Print them as one JSON object, by key.")
def show(as_json: bool) -> None:
    """Print every setting, as TOML.

    \b
    Example:
      cockpit config show --json
    """
    chosen, problems = read_values(paths.config_file())
    values = {key: _hidden(chosen.get(key, option.default)) for key, option in OPTIONS.items()}
    values |= {key: value for key, value in chosen.items() if key not in OPTIONS}  # The prices.
    if as_json:
        print_json(values)
        return _report(problems)
    click.echo(styled(shortened(f"# {paths.config_file()}"), dim=True))
    section = ""
    for key, value in values.items():
        heading, _, name = key.partition(".")
        if heading != section:
            click.echo(styled(f"\n[{heading}]", bold=True))
        section = heading
        line = f"{name if key in OPTIONS else json.dumps(name)} = {editor.toml_of(value)}"
        click.echo(line if key in chosen else line + styled("  # default", dim=True))
    return _report(problems)


@config.command()
@click.argument("key", shell_complete=completing(*OPTIONS))
def get(key: str) -> None:
    """Print one setting.

    \b
    Example:
      cockpit config get statusline.pills
    """
    option = option_named(key)
    chosen, problems = read_values(paths.config_file())
    value = _hidden(chosen.get(option.key, option.default))
    click.echo(printable(value) if isinstance(value, str) else editor.toml_of(value))
    _report(problems)


def _typed(option: Option, words: tuple[str, ...]) -> object:
    """A list may be typed as TOML, or as words. A price is typed as TOML."""
    text = " ".join(words)
    is_list, is_price = isinstance(option.default, list), option.key not in OPTIONS
    if (is_list and text.startswith("[")) or (is_price and text.startswith("{")):
        with suppress(ValueError):
            return tomllib.loads(f"v = {text}")["v"]
        return text.strip("[]")  # The shell has eaten its quotes.
    return text


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key", shell_complete=completing(*OPTIONS))
@click.argument("value", nargs=-1, required=True, shell_complete=_complete_value)
def set_value(key: str, value: tuple[str, ...]) -> None:
    """Check one setting and store it. Your comments stay.

    \b
    Examples:
      cockpit config set statusline.pills activity context cost lines
      cockpit config set colors.cost "16 on 220"
    """
    option = option_named(key)
    valid = checked(option, _typed(option, value))
    editor.store(paths.config_file(), option, valid)
    click.echo(f"{option.key} = {editor.toml_of(_hidden(valid))}")


@config.command()
@click.argument("key", shell_complete=completing(*OPTIONS))
def unset(key: str) -> None:
    """Put one setting back to its default.

    \b
    Example:
      cockpit config unset statusline.pills
    """
    option = option_named(key)
    editor.store(paths.config_file(), option, None)
    click.echo(f"{option.key} = {editor.toml_of(option.default)}  # default")


@config.command()
def edit() -> None:
    """Open config.toml in $VISUAL or $EDITOR, and check it afterwards.

    \b
    Example:
      EDITOR=cat cockpit config edit
    """
    path = paths.config_file()
    if not os.path.exists(path):
        write_whole(path, editor.template().encode())
    click.edit(filename=path)
    _report(read_values(path)[1])
