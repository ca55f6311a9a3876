"""The shapes that a pill can have."""

# In plain ASCII an icon that carries meaning becomes a word.
_ASCII = str.maketrans(
    {"✦": "*", "●": ">", "◆": "?", "■": "x", "✗": "x", "◈": "&", "▲": "!", "▰": "#", "▱": ".", "↻": "in"}
    | {"‖": "=", "◷": "~"}
    | {"↯": "cache", "↑": "^", "↓": "v", "±": "*", "·": "-", "−": "-", "…": "~", "│": "|"}
)


class Style:
    __slots__ = ("frame", "gap", "name")

    def __init__(self, name: str, color: bool = True) -> None:
        # Without colour there is no fill to show where a pill ends, so it gets brackets.
        self.name = name if color or name == "ascii" else "brackets"
        joined = self.name == "powerline"
        self.frame = 3 if joined else 2  # Cells around a pill's text,
        self.gap = 0 if joined else 1  # and between two pills.

    def spell(self, text: str) -> str:
        return text.translate(_ASCII) if self.name == "ascii" else text
