"""Turns a row into escape codes. Each row closes all that it opens: a colour would run into the next."""

from ..config.themes import Theme
from .layout import Row, Style, Word

_RESET = "\x1b[0m"


def _text(words: list[Word], strong: str, soft: str) -> str:
    pieces: list[str] = []
    last = ""
    for text, part in words:
        code = soft if part.soft else strong
        linked = f"\x1b]8;;{part.link}\x07{text}\x1b]8;;\x07" if part.link else text
        pieces.append(linked if code == last else f"\x1b[{code}m{linked}")
        last = code
    return " ".join(pieces)


def paint(row: Row, style: Style, theme: Theme | None) -> str:
    """Without a theme, no escape codes at all."""
    if theme is None:
        return " ".join(f"[{' '.join(text for text, _ in words)}]" for _, words in row)
    pieces: list[str] = []
    for index, (pill, words) in enumerate(row):
        color, fill, soft, ink = theme[pill.tone]
        if style.name == "ascii":
            pieces.append(f"\x1b[38;{ink}m[{_text(words, '1', '22')}\x1b[22m]{_RESET}")
            continue
        text = _text(words, f"1;38;{color}", f"22;38;{soft}")
        if style.name == "rounded":
            pieces.append(f"\x1b[38;{fill}m\ue0b6\x1b[48;{fill}m{text}\x1b[0;38;{fill}m\ue0b4{_RESET}")
        elif style.name == "filled":
            pieces.append(f"\x1b[48;{fill}m {text} {_RESET}")
        else:
            following = theme[row[index + 1][0].tone][1] if index + 1 < len(row) else None
            if following == fill:
                arrow = f"\x1b[22;38;{soft}m\ue0b1"
            else:
                arrow = f"\x1b[0;38;{fill}{f';48;{following}' if following else ''}m\ue0b0"
            pieces.append(f"\x1b[48;{fill}m {text} {arrow}{_RESET}")
    return (" " * style.gap).join(pieces)
