"""What a pill says. The layout picks the form that fits, and the painter gives it colour."""

# The forms of a pill, from the roomiest: all of it, no labels, no extras either, and no details.
FULL, BARE, LEAN, TIGHT = FORMS = range(4)
MARKS = {"plain": "", "warning": "▲", "danger": "▲▲"}  # By tone, so that colour is not the only sign.


class Part:
    """A word or a figure, as it reads in each form. Empty text leaves it out."""

    __slots__ = ("forms", "link", "room", "soft")

    def __init__(self, forms: tuple[str | None, ...], soft: bool, room: int = 0, link: str = "") -> None:
        self.forms = forms  # None: it is not in this form, and keeps no room there.
        self.soft = soft
        self.room = room  # Cells kept for a figure that ticks, so that its width never moves a pill.
        self.link = link


def value(text: str, room: int = 0, tight: str | None = None, link: str = "") -> Part:
    """The pill's main figure or word. It stays as long as the pill does."""
    return Part((text, text, text, tight or text), False, room, link)


def label(text: str, short: str | None = None) -> Part:
    """A word that explains a figure. It is the first to go, leaving its short form if it has one."""
    return Part((text, short, short, short), True)


def extra(text: str, room: int = 0) -> Part:
    """A lesser figure, which is left out when the rows are full."""
    return Part((text, text, None, None), True, room)


def detail(text: str, room: int = 0) -> Part:
    """A second figure, given up only to keep a pill from dropping out."""
    return Part((text, text, text, None), True, room)


class Pill:
    __slots__ = ("parts", "tone")

    def __init__(self, tone: str, *parts: Part) -> None:
        self.tone = tone
        self.parts = parts
