"""Text measured in terminal cells."""

# Our own symbols: knowing them spares a render the import of `unicodedata`.
_NARROW = frozenset("✦‖◷●◆■✗◈▲▰▱↻↯↑↓±·−…│€£¥×━╸")


def cells(text: str) -> int:
    """How wide `text` is drawn. Joined emoji, on which terminals disagree, count as their parts."""
    if text.isascii():
        return len(text)
    width = 0
    for character in text:
        width += 1 if character < "\x7f" or character in _NARROW else _cells_of(character)
    return width


def _cells_of(character: str) -> int:
    from unicodedata import category, east_asian_width

    if character == "\ufe0f":  # Turns the narrow symbol before it into a wide emoji.
        return 1
    if category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if east_asian_width(character) in "WF" else 1


def clip(text: str, width: int, mark: str = "…") -> str:
    """`text` in at most `width` cells, ending in `mark` if some of it had to go."""
    if cells(text) <= width:
        return text
    left = width - cells(mark)
    if left < 0:
        return ""
    for index, character in enumerate(text):
        left -= cells(character)
        if left < 0:
            return text[:index] + mark
    return text


def clip_start(text: str, width: int, mark: str = "…") -> str:
    """Like `clip`, but it keeps the end."""
    return clip(text[::-1], width, mark)[::-1]
