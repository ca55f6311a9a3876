"""Makes outside text safe to draw and to store."""

from .redact import redact

_WINDOW = 4096  # How much of a long text is looked at. Far more than is ever kept.
_LONGEST_WORD = 80  # Anything longer is cut in its middle: some scripts have no spaces.


def printable(text: str) -> str:
    """One line without escape sequences, control characters or changes of writing direction."""
    if text.isprintable():
        return text
    text = " ".join(_without_escapes(text).split())
    return text if text.isprintable() else "".join(filter(_is_drawn, text))


def _without_escapes(text: str) -> str:
    if "\x1b" not in text:
        return text
    import re

    # Unlike a terminal, we let a space end a sequence, or it would swallow the first letter of a secret.
    return re.sub(
        r"\x1b(?:\[\d* q|\[[0-?]*[!-/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|[!-/]*[0-~])", "", text
    )


def _is_drawn(character: str) -> bool:
    # Joiners hold emoji and some scripts together, and Nerd Font icons are private-use characters.
    private = "\ue000" <= character <= "\uf8ff" or character >= "\U000f0000"
    return character.isprintable() or private or character in "\u200c\u200d"


def paragraphs(text: str, limit: int = 100_000) -> list[str]:
    """The lines of `text`, redacted, with their indentation. Past `limit` characters it ends in `…`."""
    seen = text[: limit + _WINDOW]  # Redacted first and cut after, so that no cut hides a secret's shape.
    safe = redact("\n".join(map(printable_line, seen.strip("\r\n").split("\n"))))
    if len(text) > limit:
        if len(text) > len(seen):
            safe = safe[:-_WINDOW]  # Its own end may be the first half of a secret.
        words, space, last = safe[:limit].rpartition(" ")
        safe = (words if space and len(last) <= _LONGEST_WORD else safe[:limit]) + " …"
    return safe.split("\n")


def printable_line(line: str) -> str:
    """Like `printable`, but keeps the spaces as they are."""
    line = line.expandtabs(4)
    return (
        line
        if line.isprintable()
        else "".join(filter(_is_drawn, _without_escapes(line).replace("\xa0", " ")))
    )


def summary(text: str, limit: int = 200) -> str:
    """`text` on one line, redacted first and shortened after, so that no cut hides a secret's shape."""
    cut = len(text) > _WINDOW
    line = printable(text[:_WINDOW]).strip()
    if cut and " " in line:
        line = line.rpartition(" ")[0]  # The last word may be the first half of a secret.
    line = redact(line)
    return line[: limit - 1] + "…" if cut or len(line) > limit else line


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]
