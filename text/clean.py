"""Makes outside text safe to draw and to store."""

from .redact import redact

_WINDOW = 4096  # How much of a long text is looked at. Far more than is ever kept.


def printable(text: str) -> str:
    """One line without escape sequences, control characters or changes of writing direction."""
    if text.isprintable():
        return text
    if "\x1b" in text:
        import re

        text = re.sub(
            r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~])", "", text
        )
    text = " ".join(text.split())
    return text if text.isprintable() else "".join(filter(_is_drawn, text))


def _is_drawn(character: str) -> bool:
    # Joiners hold emoji and some scripts together, and Nerd Font icons are private-use characters.
    private = "\ue000" <= character <= "\uf8ff" or character >= "\U000f0000"
    return character.isprintable() or private or character in "\u200c\u200d"


def summary(text: str, limit: int = 200) -> str:
    """`text` on one line, redacted first and shortened after, so that no cut hides a secret's shape."""
    cut = len(text) > _WINDOW
    line = printable(text[:_WINDOW]).strip()
    if cut and " " in line:
        line = line.rpartition(" ")[0]  # The last word may be the first half of a secret.
    line = redact(line)
    return line[: limit - 1] + "…" if cut or len(line) > limit else line
