"""Fits the pills into rows, giving up as little as it must.

In order: the brand shortens, labels go, pills move to further rows, extras and details go, pills drop out.
Every choice is made on the room that a figure keeps, not on its present width, so a clock that
ticks changes none of them.
"""

from ..config.features import ROW_BREAK
from ..text.cells import cells, clip
from .pill import BARE, FORMS, FULL, LEAN, TIGHT, Part, Pill

Word = tuple[str, Part]
Row = list[tuple[Pill, list[Word]]]
# In plain ASCII an icon that carries meaning becomes a word.
_ASCII = str.maketrans(
    {"✦": "*", "●": ">", "◆": "?", "■": "x", "✗": "x", "◈": "&", "▲": "!", "▰": "#", "▱": ".", "↻": "in"}
    | {"‖": "=", "◷": "~", "↺": "@", "×": "x"}
    | {"↯": "cache", "↑": "^", "↓": "v", "±": "*", "·": "-", "−": "-", "…": "~", "│": "|"}
)


class Style:
    """The shape of the pills, as far as it affects their width."""

    __slots__ = ("frame", "gap", "name")

    def __init__(self, name: str, color: bool = True) -> None:
        # Without colour there is no fill to show where a pill ends, so it gets brackets.
        self.name = name if color or name == "ascii" else "brackets"
        joined = self.name == "powerline"
        self.frame = 3 if joined else 2  # Cells around a pill's text,
        self.gap = 0 if joined else 1  # and between two pills.

    def spell(self, text: str) -> str:
        return text.translate(_ASCII) if self.name == "ascii" else text


class _Slot:
    __slots__ = ("form", "name", "pill", "section", "widths")

    def __init__(self, name: str, pill: Pill, section: int, style: Style) -> None:
        self.name, self.pill, self.section = name, pill, section  # A row break starts a section.
        self.form = FULL
        self.widths = [style.frame - 1] * len(FORMS)
        for part in pill.parts:
            last, width = None, 0
            for form, text in enumerate(part.forms):
                if text is not None and (text or part.room):
                    if text is not last:  # Most forms are the same.
                        last, width = text, 1 + max(part.room, cells(style.spell(text)))
                    self.widths[form] += width


def _wrap(slots: list[_Slot], width: int, gap: int) -> list[list[_Slot]]:
    rows: list[list[_Slot]] = []
    used = 0
    for slot in slots:
        used += gap + slot.widths[slot.form]
        if not rows or used > width or slot.section != rows[-1][-1].section:
            rows.append([])
            used = slot.widths[slot.form]
        rows[-1].append(slot)
    return rows


def _choose(slots: list[_Slot], width: int, gap: int, max_rows: int, priority: list[str]) -> None:
    """Sets each slot's form, and removes the slots that do not fit."""

    def fits(rows: int) -> bool:
        return len(_wrap(slots, width, gap)) <= rows

    for slot in slots:
        while slot.form < TIGHT and slot.widths[slot.form] > width:
            slot.form += 1
    asked_for = min(max_rows, len({slot.section for slot in slots}))
    for group in ([slot for slot in slots if slot.name == "brand"], slots):
        if fits(asked_for):
            return
        for slot in group:
            slot.form = max(slot.form, BARE)

    ranked = sorted(slots, key=lambda slot: priority.index(slot.name))
    roomiest = [slot.form for slot in ranked]
    for form in (LEAN, TIGHT):
        for slot in reversed(ranked):
            if fits(max_rows):
                break
            slot.form = max(slot.form, form)
    while not fits(max_rows):
        slots.remove(ranked.pop())
    for slot, form in zip(ranked, roomiest, strict=False):  # A dropped pill may have made room for a detail.
        while slot.form > form:
            slot.form -= 1
            if not fits(max_rows):
                slot.form += 1
                break


def _words(slot: _Slot, width: int, style: Style) -> list[Word]:
    words: list[Word] = []
    if slot.widths[slot.form] <= width:
        return [(style.spell(text), part) for part in slot.pill.parts if (text := part.forms[slot.form])]
    left = width - style.frame  # Only a pill that is wider than the whole row is ever cut.
    for part in slot.pill.parts:
        whole = style.spell(part.forms[slot.form] or "")
        if text := clip(whole, left, style.spell("…")):
            words.append((text, part))
            left -= cells(text) + 1
        if text != whole:
            break
    return words


def lay_out(
    pills: list[tuple[str, Pill | None]], width: int, max_rows: int, priority: list[str], style: Style
) -> list[Row]:
    """At most `max_rows` rows, none wider than `width` cells once it is painted."""
    slots: list[_Slot] = []
    section = 0
    for name, pill in pills:
        if pill:
            slots.append(_Slot(name, pill, section, style))
        elif name == ROW_BREAK:
            section = min(section + 1, max_rows - 1)
    _choose(slots, width, style.gap, max_rows, priority)
    rows = _wrap(slots, width, style.gap)
    return [[(slot.pill, words) for slot in row if (words := _words(slot, width, style))] for row in rows]
