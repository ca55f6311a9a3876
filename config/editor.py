"""Changes config.toml, and keeps the user's comments, order and spelling."""

import codecs
from collections.abc import MutableMapping
from pathlib import Path
from typing import cast

import tomlkit
from tomlkit.exceptions import TOMLKitError

from .errors import CockpitError
from .options import Option, spelling
from .reader import parse, read_text
from .user_files import write_whole

Table = MutableMapping[str, object]


def _on_one_line(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    cast(Table, table).update(cast(Table, value))
    return table


def _as_written(table: Table, name: str) -> str:
    wanted = spelling(name).replace("-", "_")
    return next((key for key in table if spelling(key).replace("-", "_") == wanted), name)


def changed(text: str, option: Option, value: object | None) -> str:
    """`text` with one setting set, or removed if `value` is None."""
    try:
        document = tomlkit.parse(text.replace("\r\n", "\n"))
    except (TOMLKitError, RecursionError):
        raise CockpitError(next(iter(parse(text)[1]), "it is not valid TOML")) from None
    top = cast(Table, document)
    heading, _, name = option.key.partition(".")
    heading = _as_written(top, heading)
    if value is not None and heading not in top:
        top[heading] = tomlkit.table()
    if not isinstance(top.get(heading, {}), dict):
        raise CockpitError(f"{heading} must be a section, as in [{heading}]")
    table = cast(Table, top.get(heading, {}))
    if value is None:
        table.pop(_as_written(table, name), None)
    else:
        table[_as_written(table, name)] = _on_one_line(value)
    result = document.as_string()
    return result.replace("\n", "\r\n") if "\r\n" in text else result


def store(path: str, option: Option, value: object | None) -> None:
    try:
        text = read_text(path)
        result = changed(text, option, value)
    except CockpitError as error:
        raise CockpitError(f"{path}: {error}. Mend it with `cockpit config edit`") from None
    if result != text:
        had_mark = bool(text) and Path(path).read_bytes().startswith(codecs.BOM_UTF8)
        write_whole(path, result.encode("utf-8-sig" if had_mark else "utf-8"))
