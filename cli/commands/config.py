"""`cockpit config`."""

import os
import re

import click

from ...config import editor, paths
from ...config.options import OPTIONS, Names, checked, option_named
from ...config.reader import read_settings, read_values, typed_value
from ...config.toml_text import template, toml_of
from ...config.user_files import write_whole
from ...state.codec import table
from ...text.clean import printable, summary
from ...text.redact import redact
from ..errors import Group
from ..options import completing, flag
from ..views.output import echo, print_json, shortened, styled

_key_argument = click.argument("key", shell_complete=completing(*OPTIONS))


def _complete_value(context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    option = OPTIONS.get(context.params.get("key") or "")
    words = option.parse.names if option and isinstance(option.parse, Names) else ()
    words = ("true", "false") if option and isinstance(option.default, bool) else words
    return [word for word in words if word.startswith(start)]


def _report(problems: list[str]) -> None:
    """Fails with the file's problems. Called after the output, which has defaults for the wrong values."""
    if problems:
        lines = "".join(f"\n  {summary(problem, 400)}" for problem in problems[:20])
        raise click.ClickException(shortened(f"in {paths.config_file()}:") + lines)


def _hidden(value: object) -> object:
    if fields := table(value):
        return {name: _hidden(each) for name, each in fields.items()}
    return redact(value) if isinstance(value, str) else value


@click.group(cls=Group)
def config() -> None:
    """Show or change the settings. A change shows within a second.

    \b
    Example:
      cockpit config set statusline.style ascii
    """


@config.command()
@flag("--json", "as_json", help="Print them as one JSON object, by key.")
def show(as_json: bool) -> None:
    """Print every setting, as TOML.

    \b
    Example:
      cockpit config show --json
    """
    chosen, problems = read_values(paths.config_file())
    values = {key: _hidden(chosen.get(key, option.default)) for key, option in OPTIONS.items()}
    values |= {key: _hidden(chosen[key]) for key in sorted(chosen) if key not in OPTIONS}  # Pills and prices.
    if as_json:
        print_json(values)
        return _report(problems)
    echo(shortened(f"# {paths.config_file()}"), dim=True)
    section = ""
    for key, value in values.items():
        heading, _, name = key.partition(".")
        if heading != section:
            echo(f"\n[{heading}]", bold=True)
        section = heading
        line = f"{name if key in OPTIONS else toml_of(name)} = {toml_of(value)}"
        click.echo(line if key in chosen else line + styled("  # default", dim=True))
    return _report(problems)


@config.command()
@_key_argument
def get(key: str) -> None:
    """Print one setting.

    \b
    Example:
      cockpit config get statusline.pills
    """
    option = option_named(key)
    chosen, problems = read_values(paths.config_file())
    value = _hidden(chosen.get(option.key, option.default))
    click.echo(printable(value) if isinstance(value, str) else toml_of(value))
    _report(problems)


@config.command("set", context_settings={"ignore_unknown_options": True})
@_key_argument
@click.argument("value", nargs=-1, required=True, shell_complete=_complete_value)
def set_value(key: str, value: tuple[str, ...]) -> None:
    """Check one setting and store it. Your comments stay.

    \b
    Examples:
      cockpit config set statusline.pills activity context cost lines
      cockpit config set colors.cost "16 on 220"
    """
    own, part = read_settings().pills, re.fullmatch(r"(?i)(pills\.[^.]+)\.(.+)", key.strip())
    option = option_named(part[1] if part else key, own)
    typed = typed_value(option, " ".join(value))
    if option.key.startswith("pills."):  # What is not given stays as it is.
        if isinstance(typed, str) and re.match(r'\{\s*"?(run|interval_s|timeout_s|shown)"?\s*=', typed):
            raise click.ClickException(f"{option.key}: that table is not valid TOML")
        typed = own.get(option.key.removeprefix("pills."), {}) | (
            table(typed) or {part[2] if part else "run": typed}
        )
    valid = checked(option, typed)
    editor.store(paths.config_file(), option, valid)
    click.echo(f"{option.key} = {toml_of(_hidden(valid))}")


@config.command()
@_key_argument
def unset(key: str) -> None:
    """Put one setting back to its default.

    \b
    Example:
      cockpit config unset statusline.pills
    """
    option = option_named(key)
    if (name := option.key.removeprefix("pills.")) != option.key:
        for listing in (OPTIONS["statusline.pills"], OPTIONS["statusline.priority"]):
            if name in (names := getattr(read_settings(), listing.attribute)):
                editor.store(paths.config_file(), listing, [each for each in names if each != name])
    editor.store(paths.config_file(), option, None)
    is_setting = option.key in OPTIONS
    click.echo(
        f"{option.key} = {toml_of(option.default)}  # default" if is_setting else f"{option.key} is not set"
    )


@config.command()
def edit() -> None:
    """Open config.toml in $VISUAL or $EDITOR, and check it afterwards.

    \b
    Example:
      EDITOR=cat cockpit config edit
    """
    path = paths.config_file()
    if not os.path.exists(path):
        write_whole(path, template().encode())
    click.edit(filename=path)
    _report(read_values(path)[1])
