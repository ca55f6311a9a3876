"""Chooses whom to jump to, and goes there."""

from ..alerts.memory import last_jump, note_jump
from ..config.errors import CockpitError
from ..tmux.jump import attach, go_to
from .board import Board, Entry


def next_of(board: Board, entries: list[Entry]) -> Entry:
    """The first, or the one after the last jump's while the person is still there."""
    spots = {entry.key: spot for entry in entries if (spot := board.alert_of(entry).spot)}
    reachable, last = [entry for entry in entries if can_reach(board, entry)], last_jump()
    viewers = [(each, socket) for socket, found in board.overviews.items() for each in found.viewers[:1]]
    for index, entry in enumerate(reachable):
        if entry.origin.job_id:
            if entry.need and entry.need.key == last:
                return reachable[(index + 1) % len(reachable)]
            continue
        spot, socket = spots[entry.key], entry.origin.socket
        is_shown = any(where == socket and each.panes[0] == spot.pane for each, where in viewers)
        is_there = is_shown or (spot.is_selected and not board.overviews[socket].viewers)
        was_last = entry.need and entry.need.key == last
        if (was_last and is_there) or (index == 0 and is_shown and len(viewers) == 1):
            return reachable[(index + 1) % len(reachable)]
    return (reachable or entries)[0]


def can_reach(board: Board, entry: Entry) -> bool:
    return bool(entry.origin.job_id or board.alert_of(entry).spot)


def jump_to(board: Board, entry: Entry) -> str:
    """Returns what is left for the person to do."""
    alert = board.alert_of(entry)
    if entry.origin.job_id:
        note_jump(alert.need.key)
        return attach(entry.origin.known, entry.origin.job_id, next(iter(board.overviews), ""))
    if not alert.spot:
        place = (
            "Its pane is gone"
            if entry.origin.tmux
            else f"It is not in tmux, but in {entry.origin.place(None)}"
        )
        raise CockpitError(
            f"{alert.who} {alert.need.what}. {place}" if entry.state == "waiting" else f"{alert.who}: {place}"
        )
    note_jump(alert.need.key)
    return go_to(board.overviews[entry.origin.socket], alert.spot)
