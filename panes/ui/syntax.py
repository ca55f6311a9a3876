"""Syntax colours, and the words that differ between a removed line and its replacement."""

import difflib
import os
import re
from collections.abc import Callable
from functools import lru_cache

Colorer = Callable[[list[str]], list[list[str]]]  # Lines in; for each, a style for each character.

_WORD = re.compile(r"\w+|\s+|.")
_MAX_COMPARED = 400  # Characters in a line.
_MAX_COLORED = 1000
# A token takes the style of the first prefix that matches its kind.
_STYLES = {
    "Token.Comment": "soft",
    "Token.Literal.String": "gold",
    "Token.Literal.Number": "orange",
    "Token.Keyword": "pink",
    "Token.Operator.Word": "pink",
    "Token.Name.Function": "blue",
    "Token.Name.Class": "blue",
    "Token.Name.Tag": "blue",
    "Token.Name.Builtin": "cyan",
    "Token.Name.Decorator": "cyan",
    "Token.Name.Attribute": "cyan",
    "Token.Generic.Heading": "bold",
    "Token.Generic.Subheading": "bold",
}


@lru_cache(256)
def _style(kind: object) -> str:
    return next((style for start, style in _STYLES.items() if str(kind).startswith(start)), "")


def colorer_for(path: str) -> Colorer | None:
    """Slow the first time for each language."""
    from pygments.lexers import get_lexer_for_filename  # pyright: ignore[reportUnknownVariableType]
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_for_filename(os.path.basename(path), stripnl=False)
    except ClassNotFound:
        return None

    def color(lines: list[str]) -> list[list[str]]:
        text = "\n".join(line if len(line) <= _MAX_COLORED else "" for line in lines) + "\n"
        styles: list[list[str]] = [[]]
        for _, kind, value in lexer.get_tokens_unprocessed(text):
            for index, piece in enumerate(value.split("\n")):
                if index:
                    styles.append([])
                styles[-1] = styles[-1] + [_style(kind)] * len(piece)
        return styles

    return color


def changed_words(old: str, new: str) -> tuple[set[int], set[int]]:
    """The indexes of the differing characters in each line. Empty if the lines have little in common."""
    if max(len(old), len(new)) > _MAX_COMPARED:
        return set(), set()
    sides = (_WORD.findall(old), _WORD.findall(new))
    places = (set[int](), set[int]())
    for tag, *bounds in difflib.SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
        for words, found, (first, end) in zip(sides, places, (bounds[:2], bounds[2:]), strict=True):
            if tag != "equal":
                found.update(range(len("".join(words[:first])), len("".join(words[:end]))))
    kept = len(old.strip()) - len(places[0])
    return places if kept > 0.3 * min(len(old.strip()), len(new.strip())) else (set(), set())
