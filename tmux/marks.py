"""Puts a mark before a window's name in tmux's status bar, and takes it away without a trace."""

from collections.abc import Mapping

from .server import FIELD_END, Tmux

MARK = "@cockpit-mark"
_OWN = "@cockpit-own-formats"  # Names the formats that the window itself had set before the mark.
_FORMATS: tuple[str, ...] = ("window-status-format", "window-status-current-format")
_PREFIX = f"#{{{MARK}}}"
_AT_ONCE = 8  # tmux refuses a long command line.


def marks_of(tmux: Tmux) -> dict[str, str]:
    lines = tmux.run(["list-windows", "-a", "-F", f"#{{window_id}} {_PREFIX}"])
    return {window: mark for window, _, mark in (line.partition(" ") for line in lines)}


def set_marks(tmux: Tmux, wanted: Mapping[str, str]) -> None:
    """`wanted` maps window ids to marks. Every other window loses its mark."""
    fields = FIELD_END.join(f"#{{{name}}}" for name in ("window_id", MARK, _OWN, *_FORMATS))
    lines = tmux.run(
        *(["show-options", "-gwv", name] for name in _FORMATS), ["list-windows", "-a", "-F", fields]
    )
    usual = dict(zip(_FORMATS, lines, strict=False))
    windows = {row[0]: row[1:] for line in lines if len(row := line.split(FIELD_END)) == 5}
    changes = [
        _change(window, wanted.get(window, ""), own.split(), dict(zip(_FORMATS, formats, strict=True)), usual)
        for window, (mark, own, *formats) in windows.items()
        if mark != wanted.get(window, "")
    ]
    for start in range(0, len(changes), _AT_ONCE):
        tmux.run(*(command for change in changes[start : start + _AT_ONCE] for command in change))


def _change(
    window: str, mark: str, own: list[str], formats: dict[str, str], usual: dict[str, str]
) -> list[list[str]]:
    def option(name: str, value: str | None) -> list[str]:
        return ["set-option", "-w", "-t", window, *(["-u", name] if value is None else [name, value])]

    marked = [name for name, text in formats.items() if text.startswith(_PREFIX)]
    if not mark:
        restored = [
            option(name, formats[name].removeprefix(_PREFIX) if name in own else None) for name in marked
        ]
        return [*restored, option(_OWN, None), option(MARK, None)]
    plain = [name for name in formats if name not in marked]
    own = [*own, *(name for name in plain if formats[name] != usual.get(name))]
    return [
        option(MARK, mark),
        option(_OWN, " ".join(own) or None),
        *(option(name, _PREFIX + formats[name]) for name in plain),
    ]
