"""Our part of tmux's status bar. It is an option that the keeper sets, so drawing it runs no program."""

from ..text.numbers import money
from .server import Tmux, as_format

OPTION = "@cockpit-status"
FORMAT = f"#{{{OPTION}}}"
_ADDED = f"{FORMAT} "
_RIGHT, _LENGTH = "status-right", "status-right-length"
_ROOM = 60  # What `status-right-length` grows by.
_RED = "fg=brightwhite bg=red bold"
# Only text with its own background has colours, since the bar's background is unknown.
_CHIPS = {"waiting": "fg=black bg=yellow bold", "held": _RED, "looping": _RED}
_SYMBOLS = {
    "waiting": "◆?",
    "limited": "◷~",
    "suspended": "‖=",
    "held": "■#",
    "looping": "↺@",
    "working": "●>",
    "finished": "✓+",
    "error": "✗x",
}


def _chip(state: str, text: str) -> str:
    style = _CHIPS.get("held" if state == "error" else state)
    text = as_format(text)
    return f"#[push-default]#[{style}]{text}#[default]#[pop-default]" if style else text


def window_mark(state: str, is_ascii: bool) -> str:
    return _chip(state, _SYMBOLS[state][is_ascii])


def segment(counts: dict[str, int], today_usd: float | None, is_ascii: bool, styled: bool = True) -> str:
    parts: list[str] = []
    for state in ("waiting", "held", "looping", "limited", "suspended", "working"):
        if count := counts.get(state):
            text = f"{_SYMBOLS[state][is_ascii]} {count} {state}"
            parts.append(_chip(state, f" {text} ") if styled and state in _CHIPS else text)
    return "  ".join([*parts, *([] if today_usd is None else [f"{money(today_usd)} today"])])


def set_segment(tmux: Tmux, text: str) -> None:
    tmux.run(["set-option", "-g", OPTION, text] if text else ["set-option", "-gu", OPTION])


def _right(tmux: Tmux) -> tuple[str, int]:
    *text, length = tmux.run(["show-options", "-gv", _RIGHT], ["show-options", "-gv", _LENGTH])
    return "\n".join(text), int(length)


def _set_right(tmux: Tmux, text: str, length: int) -> None:
    tmux.run(["set-option", "-g", _RIGHT, text], ["set-option", "-g", _LENGTH, str(length)])


def add(tmux: Tmux) -> bool:
    """Puts the segment at the start of `status-right`. Returns False if it is there already."""
    text, length = _right(tmux)
    if FORMAT not in text:
        _set_right(tmux, _ADDED + text, min(1000, length + _ROOM))
        tmux.remember()
    return FORMAT not in text


def remove(tmux: Tmux) -> bool:
    """Undoes `add`. A segment that the user has put elsewhere stays, and draws nothing."""
    text, length = _right(tmux)
    if text.startswith(_ADDED):
        _set_right(tmux, text.removeprefix(_ADDED), length - _ROOM if length > _ROOM else length)
    return text.startswith(_ADDED)
