"""Chooses whom to jump to, and goes there."""

from ..config import paths
from ..config.errors import CockpitError
from ..state.stored import Stored
from ..tmux.jump import go_to
from .board import Board, Entry


class _LastJump(Stored):
    key: str = ""


def _path() -> str:
    return f"{paths.cache_dir()}/jump.json"


def next_of(board: Board, entries: list[Entry]) -> Entry:
    """The first, or the one after the last jump's while the person is still there."""
    spots = {entry.id: spot for entry in entries if (spot := board.alert_of(entry).spot)}
    reachable, last = [entry for entry in entries if entry.id in spots], _LastJump.load(_path())
    viewers = [(each, socket) for socket, found in board.overviews.items() for each in found.viewers[:1]]
    for index, entry in enumerate(reachable):
        spot, socket = spots[entry.id], entry.origin.socket
        is_shown = any(where == socket and each.panes[0] == spot.pane for each, where in viewers)
        is_there = is_shown or (spot.is_selected and not board.overviews[socket].viewers)
        was_last = last and entry.need and entry.need.key == last.key
        if (was_last and is_there) or (index == 0 and is_shown and len(viewers) == 1):
            return reachable[(index + 1) % len(reachable)]
    return (reachable or entries)[0]


def jump_to(board: Board, entry: Entry) -> str:
    """Returns what is left for the person to do."""
    alert = board.alert_of(entry)
    if not alert.spot:
        reason = (
            "its pane is gone"
            if entry.origin.tmux
            else f"it is not in tmux, but in {entry.origin.place(None)}"
        )
        raise CockpitError(f"{' '.join(filter(None, (alert.who, alert.need.what)))}: {reason}")
    _LastJump(key=alert.need.key).save(_path())
    return go_to(board.overviews[entry.origin.socket], alert.spot)
