"""Turns a line into escape codes, in the 256 colours that every tmux keeps."""

import os
from collections.abc import Iterable
from functools import cache

from ...config.settings import Settings
from ...config.themes import theme_name
from .line import Line, plain

# By name: the colour on a dark background, and on a light background.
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
    "✦±✎": "*",
    "●▸›→▌≥»↳": ">",
    "○": "o",
    "✓├": "+",
    "✗×": "x",
    "■█▇▆": "#",
    "⊘": "/",
    "◆": "?",
    "◷": "~",
    "◈": "&",
    "▲": "!",
    "▼▾↓": "v",
    "↑": "^",
    "←↵↶": "<",
    "✉↻↺": "@",
    "−·─╌": "-",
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
        self._names = {"bold": "1"}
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
        text = "".join(self._code(span.style) + span.text for span in line if span.text)
        return self.spelled(text) + "\x1b[0m"

    def printed(self, lines: Iterable[Line], styled: bool) -> str:
        """For a pipe or the shell's own screen."""
        return "\n".join(self.paint(line) if styled else self.spelled(plain(line)).rstrip() for line in lines)


_shared_palette = cache(Palette)


def palette_of(settings: Settings, client_theme: str) -> Palette:
    theme = theme_name(settings.statusline_theme, client_theme, os.environ.get("COLORFGBG", ""))
    return _shared_palette(
        None if os.environ.get("NO_COLOR") else theme, settings.statusline_style == "ascii"
    )
