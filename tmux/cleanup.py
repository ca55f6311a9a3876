"""Removes our marks, keys and panes from a tmux server."""

from . import keys, status_bar
from .marks import set_marks
from .server import Tmux
from .window import ROLE


def tidy(tmux: Tmux) -> None:
    from .controller import Controller

    set_marks(tmux, {})
    status_bar.set_segment(tmux, "")
    status_bar.remove(tmux)
    keys.unbind(tmux)
    # A window that is in several sessions is listed once for each.
    for pane in set(tmux.run(["list-panes", "-a", "-f", f"#{{{ROLE}}}", "-F", "#{pane_id}"])):
        Controller(tmux, pane).close_this_pane()
