"""Text that the user is asked to allow. Unlike a summary, it hides nothing that could change what it does."""

import re

from .redact import redact
from .secrets.words import HIDDEN

_WORD = re.compile(r"[\w.+-]{8,}")  # A shell acts on none of these characters.
_KEY_LENGTH = 20


def _escaped(line: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line.replace("\t", "→   "))


def verbatim_line(line: str, expands: bool = False) -> str:
    """Control characters are spelled out. Of what may be a secret, only a word that looks like one is hidden.

    In a text that `expands` variables, a value can become a path or a command, so only a long key is hidden.
    """
    line = line if line.isprintable() else _escaped(line)
    if (redacted := redact(line)) == line:
        return line

    def unless_secret(found: re.Match[str]) -> str:
        word = found[0]
        is_mixed = not (expands or word.islower() or word.isupper())
        looks_secret = (is_mixed or len(word) >= _KEY_LENGTH) and any(map(str.isdigit, word))
        return HIDDEN if looks_secret and word not in redacted else word

    return _WORD.sub(unless_secret, line)


def verbatim(text: str) -> list[str]:
    return [verbatim_line(line, expands="$" in text) for line in text.split("\n")]
