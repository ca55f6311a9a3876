"""Turns what `tmux capture-pane -e` prints into a picture, cell by cell as a terminal would."""

import re
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont
from wcwidth import wcwidth

Color = tuple[int, int, int]
CELL_W, CELL_H, FONT_PX = 18, 38, 30
BACKGROUNDS: dict[str, tuple[Color, Color]] = {
    "dark": ((24, 24, 27), (208, 208, 208)),
    "light": ((255, 255, 255), (40, 40, 40)),
}
_BASIC = "000000 cd3131 0d9c59 b89500 2472c8 bc3fbc 11a8cd e5e5e5 666666 f14c4c 23d18b f5f543 3b8eea d670d6"
_BASIC += " 29b8db ffffff"
# Terminals draw these to the edges of their cell, and a font does not.
_BOXES = {glyph: (0, CELL_H * (7 - index) // 8, CELL_W, CELL_H) for index, glyph in enumerate("▁▂▃▄▅▆▇█")}
_BOXES |= {"│": (8, 0, 10, CELL_H), "▌": (0, 0, 9, CELL_H), "▕": (15, 0, CELL_W, CELL_H)}
_TOKEN = re.compile(r"\x1b\[([0-9;]*)m|\x1b\].*?(?:\x07|\x1b\\)|(.)")


@dataclass(frozen=True)
class Pen:
    text: Color | None = None
    fill: Color | None = None
    bold: bool = False
    dim: bool = False


def indexed(index: int) -> Color:
    if index < 16:
        red, green, blue = bytes.fromhex(_BASIC.split()[index])
    elif index < 232:
        red, green, blue = ((0, 95, 135, 175, 215, 255)[(index - 16) // step % 6] for step in (36, 6, 1))
    else:
        red = green = blue = 8 + 10 * (index - 232)
    return red, green, blue


def _changed(pen: Pen, parameters: str) -> Pen:
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        layer = "text" if code // 10 in (3, 9) else "fill"
        if code == 0:
            pen = Pen()
        elif code in (1, 2, 22):
            pen = replace(pen, bold=code == 1, dim=code == 2)
        elif code in (38, 48):
            color = indexed(next(codes)) if next(codes) == 5 else (next(codes), next(codes), next(codes))
            pen = replace(pen, **{layer: color})
        elif code >= 30:
            pen = replace(pen, **{layer: None if code % 10 == 9 else indexed(code % 10 + 8 * (code >= 90))})
    return pen


def _draw_separator(draw: ImageDraw.ImageDraw, glyph: str, x: int, y: int, color: Color) -> None:
    """Nerd Font glyphs, which DejaVu lacks and many terminals also draw by themselves."""
    right, bottom = x + CELL_W, y + CELL_H - 1
    arrow = [(x, y), (right - 1, y + CELL_H // 2), (x, bottom)]
    if glyph == "\ue0b0":
        draw.polygon(arrow, color)
    elif glyph == "\ue0b1":
        draw.line(arrow, color, 2)
    elif glyph == "\ue0b6":
        draw.pieslice((x, y, right + CELL_W, bottom), 90, 270, color)
    else:
        draw.pieslice((x - CELL_W, y, right - 1, bottom), 270, 90, color)


def picture(captured: str, columns: int, background: str) -> Image.Image:
    paper, ink = BACKGROUNDS[background]
    rows = captured.rstrip("\n").split("\n")
    image = Image.new("RGB", ((columns + 2) * CELL_W, (len(rows) + 1) * CELL_H), paper)
    draw, pen = ImageDraw.Draw(image), Pen()
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", FONT_PX) for weight in ("", "-Bold")]
    for number, row in enumerate(rows):
        x, y = CELL_W, number * CELL_H + CELL_H // 2
        for token in _TOKEN.finditer(row):
            if token[1] is not None:
                pen = _changed(pen, token[1])
            elif glyph := token[2]:
                width, color = CELL_W * max(0, wcwidth(glyph)), pen.text or ink
                if pen.dim:
                    color = tuple((2 * one + other) // 3 for one, other in zip(color, paper, strict=True))
                if pen.fill and width:
                    draw.rectangle((x, y, x + width - 1, y + CELL_H - 1), pen.fill)
                if "\ue0b0" <= glyph <= "\ue0b6":
                    _draw_separator(draw, glyph, x, y, color)
                elif box := _BOXES.get(glyph):
                    left, top, right, bottom = box
                    draw.rectangle((x + left, y + top, x + right - 1, y + bottom - 1), color)
                else:
                    draw.text((x, y + CELL_H - 9), glyph, color, fonts[pen.bold], anchor="ls")
                x += width
    return image
