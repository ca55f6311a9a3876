"""Colours, from the 256 that Claude Code keeps inside tmux.

A tone is (text, fill, soft, ink): the figures, the pill behind them, labels and details, and
the one colour of a style that has no fill. Each is an SGR colour without its 38 or 48.
"""

Tone = tuple[str, str, str, str]
Theme = dict[str, Tone]

# tone: (text, fill, soft, ink). A pill has a quiet fill until something is active or wrong.
_DARK = {
    "brand": (231, 61, 231, 147),
    "working": (16, 75, 17, 75),
    "agents": (16, 183, 53, 183),
    "waiting": (16, 220, 235, 220),
    "warning": (16, 214, 235, 214),
    "danger": (231, 160, 231, 203),
    "calm": (114, 236, 250, 114),
    "git": (117, 236, 250, 117),
    "cost": (222, 236, 250, 222),
    "model": (183, 236, 250, 183),
    "plain": (254, 236, 250, 250),
}
_LIGHT = {
    "brand": (231, 61, 231, 61),
    "working": (231, 26, 231, 26),
    "agents": (231, 91, 231, 91),
    "waiting": (16, 220, 235, 94),
    "warning": (16, 214, 235, 130),
    "danger": (231, 160, 231, 160),
    "calm": (22, 194, 239, 28),
    "git": (18, 153, 238, 25),
    "cost": (94, 229, 239, 94),
    "model": (54, 189, 239, 91),
    "plain": (235, 254, 239, 240),
}
# Blue, yellow and a dark magenta: these differ in lightness too, and never set green against red.
_COLORBLIND = {"warning": (16, 227, 235, 227), "danger": (231, 125, 231, 213)}
_PALETTES = {
    "dark": _DARK,
    "light": _LIGHT,
    "dark-colorblind": {**_DARK, **_COLORBLIND, "calm": (81, 236, 250, 81), "git": (153, 236, 250, 153)},
    "light-colorblind": {
        **_LIGHT,
        "warning": (16, 227, 235, 94),
        "danger": (231, 125, 231, 125),
        "calm": (18, 153, 238, 25),
        "git": (24, 195, 239, 24),
        "cost": (235, 255, 239, 238),
    },
}
# Rows touch, so pills of the same grey would run together. Every second row uses another grey.
_OTHER_GREY = {236: 238, 254: 252}
TONES = tuple(_DARK)
THEMES = tuple(_PALETTES)


def theme_name(chosen: str, client_theme: str, colorfgbg: str = "") -> str:
    """One of THEMES: the user's choice, with whatever it leaves open taken from Claude Code's theme."""
    if chosen in _PALETTES:
        return chosen
    # Claude Code's `auto` asks the terminal, which we cannot. Some terminals say it in COLORFGBG.
    light = "light" in client_theme or (
        client_theme == "auto" and colorfgbg.rpartition(";")[2] in ("7", "15")
    )
    colorblind = chosen == "colorblind" or "daltonized" in client_theme
    return ("light" if light else "dark") + ("-colorblind" if colorblind else "")


def theme(name: str, colors: dict[str, list[str]], row: int = 0) -> Theme:
    """The named theme with the user's own colours over it."""
    greys = _OTHER_GREY if row % 2 else {}
    tones = {
        tone: (f"5;{text}", f"5;{greys.get(fill, fill)}", f"5;{soft}", f"5;{ink}")
        for tone, (text, fill, soft, ink) in _PALETTES[name].items()
    }
    for tone, (text, fill) in colors.items():
        _, usual_fill, usual_soft, _ = tones[tone]
        tones[tone] = (text, fill, text, text) if fill else (text, usual_fill, usual_soft, text)
    return tones
