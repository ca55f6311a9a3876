"""Runs `usage`, `day` and `search` without click, whose import would be a sixth of their time.

It takes only what is plainly right. Help, every mistake and whatever else it does not know are left to click.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ..config.errors import CockpitError

MOST_RESULTS = 10**6
_FLAGS = {"--json": "as_json", "--csv": "as_csv", "--md": "md"}
_OPTIONS = {
    "usage": ("--since", "--until", "--project", "--json", "--csv"),
    "day": ("--project", "--md", "--json"),
    "search": ("--since", "--until", "--project", "--limit", "--json"),
}


def _import_msgspec() -> None:
    """It needs no typing_extensions, but takes it where it is installed, and that brings all of `inspect`."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # pyright: ignore[reportArgumentType]
        try:
            __import__("msgspec")
        finally:
            del sys.modules["typing_extensions"]


def _limit(text: str) -> int:
    if not 1 <= (count := int(text)) <= MOST_RESULTS:
        raise ValueError(text)
    return count


def _report(name: str, words: list[str]) -> Callable[[], None]:
    """Raises ValueError or CockpitError for what is not plainly right."""
    from ..history.dates import day_named, moment_named

    readers = {"--since": moment_named, "--until": moment_named, "--project": str, "--limit": _limit}
    plain, options = list[str](), dict[str, Any]()
    while words:
        word, *words = words
        option, has_value, value = word.partition("=")
        if not word.startswith("-"):
            plain.append(word)
        elif word in _OPTIONS[name] and word in _FLAGS:
            options[_FLAGS[word]] = True
        elif option in _OPTIONS[name] and option in readers:
            if not has_value:
                value, *words = words
            options[option[2:]] = readers[option](value)
        else:
            raise ValueError(word)
    match name, plain:
        case "usage", [] | [_]:
            from . import usage_view

            return partial(usage_view.show, *plain, **options)
        case "day", [] | [_]:
            from . import day_view

            return partial(day_view.show, *map(day_named, plain), **options)
        case "search", [_, *_]:
            from . import search_view

            return partial(search_view.show, *plain, **options)
        case _:
            raise ValueError(plain)


def take(words: list[str]) -> bool:
    """Returns whether it ran the command."""
    if not words or words[0] not in _OPTIONS:
        return False
    _import_msgspec()
    from .output import Misuse, print_any_text

    try:
        report = _report(words[0], words[1:])
    except (ValueError, CockpitError):
        return False
    try:
        print_any_text()
        report()
    except Misuse:
        return False
    except (CockpitError, OSError, KeyboardInterrupt) as error:
        from .errors import end_with

        end_with(error)
    return True
