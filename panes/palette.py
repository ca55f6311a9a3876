"""Turns a line into escape codes, in the 256 colours that every tmux keeps."""

import os

from ..config.settings import Settings
from ..config.themes import theme_name
from ..state.slow import ClientSettings
from .line import Line

# name: on a dark background, on a light one
_INKS = {
    "soft": (247, 241),
    "faint": (240, 249),
    "blue": (75, 26),
    "green": (114, 28),
    "red": (203, 160),
    "amber": (214, 130),
    "orange": (209, 166),
    "purple": (141, 91),
    "cyan": (80, 30),
    "gold": (222, 94),
    "pink": (211, 125),
}
_FILLS = {
    "selected": (237, 254),
    "footer": (235, 255),
    "added": (22, 194),
    "added-word": (28, 120),
    "removed": (52, 224),
    "removed-word": (124, 217),
}
# Blue against orange, in place of green against red.
_COLORBLIND = {"green": (117, 25), "blue": (147, 61), "red": (208, 166), "amber": (227, 94)}
_COLORBLIND_FILLS = {
    "added": (17, 195),
    "added-word": (25, 153),
    "removed": (58, 223),
    "removed-word": (94, 215),
}
_STAND_INS = {
    "✦±": "*",
    "●▸›→▌≥": ">",
    "○": "o",
    "✓├": "+",
    "✗×": "x",
    "■█▇▆": "#",
    "⊘": "/",
    "◆": "?",
    "‖": "=",
    "◷": "~",
    "◈": "&",
    "▲": "!",
    "▼▾↓": "v",
    "↑": "^",
    "←↵": "<",
    "✉↻": "@",
    "−·─": "-",
    "…⋯": "~",
    "│▕‖": "|",
    "└": "`",
    "▅▄━": "=",
    "▃▂▁": "_",
    "░□": ".",
}
_ASCII = str.maketrans({glyph: letter for glyphs, letter in _STAND_INS.items() for glyph in glyphs})


class Palette:
    def __init__(self, theme: str | None, is_ascii: bool = False) -> None:
        """With no theme there is no colour: only bold, dim, reverse and the marks themselves."""
        self._is_ascii, self._codes = is_ascii, dict[str, str]()
        self._names = {"bold": "1", "underline": "4"}
        if theme is None:
            self._names |= {"soft": "2", "faint": "2", "on-added-word": "4", "on-removed-word": "4"}
            self._names |= {f"chip-{name}": "7" for name in _INKS}
            return
        side, is_colorblind = theme.startswith("light"), theme.endswith("colorblind")
        for name, colors in (_INKS | (_COLORBLIND if is_colorblind else {})).items():
            self._names[name] = f"38;5;{colors[side]}"
            self._names[f"chip-{name}"] = f"1;38;5;{(16, 231)[side]};48;5;{colors[side]}"
        for name, colors in (_FILLS | (_COLORBLIND_FILLS if is_colorblind else {})).items():
            self._names[f"on-{name}"] = f"48;5;{colors[side]}"

    def _code(self, style: str) -> str:
        if style not in self._codes:
            codes = [self._names[name] for name in style.split() if name in self._names]
            self._codes[style] = f"\x1b[{';'.join(['0', *codes])}m"
        return self._codes[style]

    def spelled(self, text: str) -> str:
        return text.translate(_ASCII) if self._is_ascii else text

    def paint(self, line: Line) -> str:
        return (
            self.spelled("".join(self._code(span.style) + span.text for span in line if span.text))
            + "\x1b[0m"
        )


def palette_of(settings: Settings, clients: ClientSettings) -> Palette:
    theme = theme_name(settings.statusline_theme, clients.theme, os.environ.get("COLORFGBG", ""))
    return Palette(None if os.environ.get("NO_COLOR") else theme, settings.statusline_style == "ascii")
