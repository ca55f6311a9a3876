"""Chooses the session to jump to, and goes there."""

from ..alerts.sent_log import last_jump, note_jump
from ..config.errors import CockpitError
from ..tmux.jump import go_to
from ..tmux.reopen import attach
from ..tmux.server import Tmux
from .session_entry import Entry
from .session_list import SessionList


def next_of(session_list: SessionList, entries: list[Entry]) -> Entry:
    """The first entry; or, while the user is still at the last jump's session, the entry after that."""
    spots = {entry.key: spot for entry in entries if (spot := session_list.alert_of(entry).spot)}
    reachable, last = [entry for entry in entries if can_reach(session_list, entry)], last_jump()
    overviews = session_list.overviews
    viewers = [(each, socket) for socket, found in overviews.items() for each in found.viewers[:1]]
    for index, entry in enumerate(reachable):
        moves_on = entry.reason and entry.reason.key == last
        if not entry.origin.job_id:  # A background session has no pane to be in.
            spot, socket = spots[entry.key], entry.origin.socket
            is_shown = any(where == socket and each.panes[0] == spot.pane for each, where in viewers)
            is_there = is_shown or (spot.is_selected and not overviews[socket].viewers)
            moves_on = (moves_on and is_there) or (index == 0 and is_shown and len(viewers) == 1)
        if moves_on:
            return reachable[(index + 1) % len(reachable)]
    return (reachable or entries)[0]


def can_reach(session_list: SessionList, entry: Entry) -> bool:
    return bool(entry.origin.job_id or session_list.alert_of(entry).spot)


def jump_to(session_list: SessionList, entry: Entry) -> str:
    """Returns what the user still has to do; empty if the jump is complete."""
    alert = session_list.alert_of(entry)
    if entry.origin.job_id:
        note_jump(alert.reason.key)
        return attach(entry.origin.ref, entry.origin.job_id, next(iter(session_list.overviews), ""))
    if not alert.spot:
        if entry.origin.socket and entry.origin.socket not in session_list.overviews:
            Tmux(entry.origin.socket).session_names()  # Raises if the server is there but does not answer.
        outside = f"It is not in tmux, but in {entry.origin.place(None)}"
        what = f" {alert.reason.what}." if entry.state == "waiting" else ":"
        raise CockpitError(f"{alert.who}{what} {'Its pane is gone' if entry.origin.tmux else outside}")
    note_jump(alert.reason.key)
    return go_to(session_list.overviews[entry.origin.socket], alert.spot)
