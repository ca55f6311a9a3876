"""Reads the names, order and side panes of a server's windows, and puts a window back as it was."""

from contextlib import suppress
from typing import NamedTuple

from ..config.features import TABS
from ..config.reader import read_settings
from ..sessions.windows import SavedWindow
from ..text.clean import summary
from .server import FIELD_END, Tmux, TmuxError, TmuxTimeoutError, as_format
from .session_panes import open_window
from .window import ROLE, TAB

_WAS = "@cockpit-was"  # Of a reopened window: its id, index and tmux session before the crash.
_OF_PANE = (
    *("#{pane_id}", "#{pane_index}", "#{pane_width}", f"#{{{ROLE}}}", f"#{{{TAB}}}", "#{window_id}"),
    *("#{window_index}", "#{window_zoomed_flag}", "#{?automatic-rename,,#{window_name}}", "#{session_name}"),
)


class _Row(NamedTuple):
    pane: str
    pane_index: str
    width: str
    role: str
    tab: str
    window: str
    number: str
    is_zoomed: str
    name: str
    tmux_session: str


def read_windows(tmux: Tmux, server_pid: int) -> tuple[dict[str, SavedWindow], list[str]]:
    """Each pane's window, and the attached terminals. No windows if another server has the socket now."""
    lines = tmux.run(
        ["list-panes", "-a", "-f", f"#{{==:#{{pid}},{server_pid}}}", "-F", FIELD_END.join(_OF_PANE)],
        ["list-clients", "-F", "#{client_tty}"],
    )
    rows = [_Row(*row) for line in lines if len(row := line.split(FIELD_END)) == len(_OF_PANE)]
    sides: dict[tuple[str, str], list[_Row]] = {}
    for row in rows:
        if row.role == "side":
            sides.setdefault((row.tmux_session, row.window), []).append(row)
    windows: dict[str, SavedWindow] = {}
    for row in reversed(rows):  # Of a window in several tmux sessions, the first counts.
        own = sides.get((row.tmux_session, row.window), [])
        windows[row.pane] = SavedWindow(
            id=f"{server_pid}{row.window}",
            tmux_session=summary(row.tmux_session),
            index=int(row.number),
            name=summary(row.name),
            pane_index=int(row.pane_index),
            tabs=tuple(side.tab for side in own if side.tab in TABS),
            side_width=int(own[0].width) if own and row.is_zoomed != "1" else 0,
        )
    return windows, [line for line in lines if line.startswith("/")]


class _Reopened(NamedTuple):
    id: str
    number: int
    was: SavedWindow


def _place(saved: SavedWindow, reopened: list[_Reopened], taken: set[int]) -> list[str]:
    """The flags of `new-window` for the window's old index, or else for its old place among the others."""
    later = next((each for each in reopened if each.was.order > saved.order), None)
    is_in_order = all((each.was.order < saved.order) == (each.number < saved.index) for each in reopened)
    if saved.index not in taken and is_in_order:
        return ["-t", f":{saved.index}"]
    return ["-b", "-t", later.id] if later else ["-a", "-t", ":{end}"]


def _join(tmux: Tmux, window: str, folder: str, command: list[str], selected: bool) -> str:
    """Opens a pane beside the sessions that the window has already."""
    beside = tmux.run(["list-panes", "-t", window, "-f", f"#{{==:#{{{ROLE}}},}}", "-F", "#{pane_id}"])[-1:]
    split = ["split-window", "-h", *([] if selected else ["-d"]), "-t", *(beside or [window])]
    select = [["select-window", "-t", window]] if selected else []
    return tmux.run([*split, "-PF", "#{pane_id}", "-c", as_format(folder), "--", *command], *select)[0]


def restore_window(
    tmux: Tmux, saved: SavedWindow, name: str, folder: str, command: list[str], selected: bool
) -> str:
    """Runs the command in the window, in the current tmux session. Returns its pane."""
    reopened, taken = list[_Reopened](), set[int]()
    for line in tmux.run(["list-windows", "-F", f"#{{window_id}} #{{window_index}} #{{{_WAS}}}"]):
        window, index, *was = line.split(" ", 4)
        taken.add(int(index))
        if len(was) == 3 and was[1].isdecimal():
            before = SavedWindow(id=was[0], index=int(was[1]), tmux_session=was[2])
            reopened.append(_Reopened(window, int(index), before))
    if same := next((each for each in reopened if each.was.id == saved.id), None):
        try:
            return _join(tmux, same.id, folder, command, selected)
        except TmuxTimeoutError:
            raise
        except TmuxError:
            pass  # There is no room for another pane.
    pane = open_window(tmux, name, folder, command, selected, _place(saved, reopened, taken))
    tmux.run(["set-option", "-w", "-t", pane, _WAS, f"{saved.id} {saved.index} {saved.tmux_session}"])
    _restore_side_panes(tmux, pane, saved)
    return pane


def _restore_side_panes(tmux: Tmux, pane: str, saved: SavedWindow) -> None:
    """The session matters more: a window that has no room for them now goes without."""
    from .controller import Controller

    with suppress(TmuxError):
        for tab in filter(TABS.__contains__, saved.tabs):
            width = saved.side_width or read_settings().pane_width
            Controller(tmux, pane, width).open(tab, tab, new=True, floats=False)
