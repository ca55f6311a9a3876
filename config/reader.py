"""Reads config.toml. A wrong key is reported and left at its default; the others still apply."""

import os
import tomllib
from contextlib import suppress
from functools import lru_cache
from typing import cast

from . import paths
from .errors import CockpitError
from .options import OPTIONS, Option, checked, color_pair, option_named, spelling
from .settings import Settings

MAX_BYTES = 256 * 1024


class _Written(float):
    """A float that remembers its spelling: where a whole number is wanted, `1.000` may mean a thousand."""

    _text: str

    def __new__(cls, text: str) -> "_Written":
        number = super().__new__(cls, text)
        number._text = text
        return number

    def __str__(self) -> str:
        return self._text


def read_text(path: str) -> str:
    """The file's text, with its line ends as they are; empty when there is no file."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise CockpitError(f"it is larger than {MAX_BYTES // 1024} kB")
        return data.decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CockpitError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CockpitError("it is not UTF-8 text; save it as UTF-8") from None


def parse(text: str) -> tuple[dict[str, object], list[str]]:
    """The valid values by key, and what was wrong with the rest."""
    try:
        document = tomllib.loads(text, parse_float=_Written)
    except RecursionError:
        return {}, ["it is nested too deeply"]
    except ValueError as error:
        return {}, [f"it is not valid TOML: {error}"]
    values: dict[str, object] = {}
    problems: list[str] = []
    own = (table for section, table in document.items() if spelling(section) == "pills")
    own_pills = [
        name for table in own if isinstance(table, dict) for name in cast("dict[str, object]", table)
    ]
    for section, table in document.items():
        if isinstance(table, dict):
            entries = {f"{section}.{name}": value for name, value in cast("dict[str, object]", table).items()}
        else:
            entries = {section: table}
        for key, value in entries.items():
            try:
                option = option_named(key, own_pills)
                values[option.key] = checked(option, value)
            except CockpitError as error:
                problems.append(str(error))
    return values, problems


def foreign_document(path: str) -> dict[str, object]:
    """Another program's settings. Empty if they cannot be read."""
    try:
        with open(path, "rb") as file:
            return tomllib.load(file)
    except (OSError, ValueError, RecursionError):
        return {}


def typed_value(option: Option, text: str) -> object:
    """A value from the command line. A list may be typed as TOML or as words; a table is typed as TOML."""
    is_list, is_table = isinstance(option.default, list), option.key not in OPTIONS
    if (is_list and text.startswith("[")) or (is_table and text.startswith("{")):
        with suppress(ValueError):
            return tomllib.loads(f"v = {text}")["v"]
        return text.strip("[]") if is_list else text  # The shell has removed the quotes around the items.
    return text


def read_values(path: str) -> tuple[dict[str, object], list[str]]:
    try:
        return parse(read_text(path))
    except CockpitError as error:
        return {}, [str(error)]


def read_settings(path: str = "") -> Settings:
    """The user's settings, or those in the file at `path`."""
    values, problems = read_values(path or paths.config_file())
    settings = Settings()
    settings.problems = problems
    for key, value in values.items():
        section, _, name = key.partition(".")
        if section == "prices":
            settings.prices[name] = cast("str | dict[str, float]", value)
        elif section == "pills":
            settings.pills[name] = cast("dict[str, str | float]", value)
        elif section != "colors":
            setattr(settings, OPTIONS[key].attribute, value)
        elif value:
            settings.colors[name] = color_pair(value)
    return settings


@lru_cache(1)
def _settings_as_of(path: str, _stamp: object) -> Settings:
    return read_settings(path)


def fresh_settings() -> Settings:
    """For a process that outlasts a change to config.toml. The same object until the file changes."""
    path, stamp = paths.config_file(), None
    with suppress(OSError):
        stamp = (status := os.stat(path)).st_mtime_ns, status.st_size, status.st_ino
    return _settings_as_of(path, stamp)
