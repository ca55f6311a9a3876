"""Our part of tmux's status bar. It is an option that the keeper sets, so drawing it runs no program."""

from ..text.numbers import money
from .server import Tmux
from .visited import note_visit

OPTION = "@cockpit-status"
FORMAT = f"#{{{OPTION}}}"
_ADDED = f"{FORMAT} "
_ROOM = 60  # What `status-right-length` grows by.
# Only a chip has colours: nobody knows what the bar behind the rest looks like.
_CHIPS = {"waiting": "fg=black bg=yellow bold", "held": "fg=brightwhite bg=red bold"}
_SIGNS = {
    "waiting": "◆?",
    "limited": "◷~",
    "suspended": "‖=",
    "held": "■#",
    "working": "●>",
    "finished": "✓+",
    "error": "✗x",
}


def _chip(state: str, text: str) -> str:
    style = _CHIPS.get("held" if state == "error" else state)
    text = text.replace("#", "##")
    return f"#[push-default]#[{style}]{text}#[default]#[pop-default]" if style else text


def window_mark(state: str, is_ascii: bool) -> str:
    return _chip(state, _SIGNS[state][is_ascii])


def segment(counts: dict[str, int], today_usd: float | None, is_ascii: bool, styled: bool = True) -> str:
    parts: list[str] = []
    for state in ("waiting", "held", "limited", "suspended", "working"):
        if count := counts.get(state):
            text = f"{_SIGNS[state][is_ascii]} {count} {state}"
            parts.append(_chip(state, f" {text} ") if styled and state in _CHIPS else text)
    return "  ".join([*parts, *([] if today_usd is None else [f"{money(today_usd)} today"])])


def set_segment(tmux: Tmux, text: str) -> None:
    tmux.run(["set-option", "-g", OPTION, text] if text else ["set-option", "-gu", OPTION])


def _right(tmux: Tmux) -> tuple[str, int]:
    *text, length = tmux.run(
        *(["show-options", "-gv", name] for name in ("status-right", "status-right-length"))
    )
    return "\n".join(text), int(length)


def _set_right(tmux: Tmux, text: str, length: int) -> None:
    tmux.run(
        ["set-option", "-g", "status-right", text], ["set-option", "-g", "status-right-length", str(length)]
    )


def add(tmux: Tmux) -> bool:
    """At the start of `status-right`. Returns False if it is there already."""
    text, length = _right(tmux)
    if FORMAT not in text:
        _set_right(tmux, _ADDED + text, min(1000, length + _ROOM))
        note_visit(tmux)
    return FORMAT not in text


def remove(tmux: Tmux) -> bool:
    """Undoes `add`. Anywhere else it was the person who put it, and there it just draws nothing."""
    text, length = _right(tmux)
    if text.startswith(_ADDED):
        _set_right(tmux, text.removeprefix(_ADDED), length - _ROOM if length > _ROOM else length)
    return text.startswith(_ADDED)
