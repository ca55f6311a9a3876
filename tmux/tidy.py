"""Takes all that is ours out of a tmux server."""

from . import keys, segment
from .marks import set_marks
from .server import Tmux
from .side_panes import remove
from .window import ROLE, read_window


def tidy(tmux: Tmux) -> None:
    set_marks(tmux, {})
    segment.set_segment(tmux, "")
    segment.remove(tmux)
    keys.unbind(tmux)
    listed = tmux.run(["list-panes", "-a", "-F", f"#{{window_id}} #{{{ROLE}}}"])
    for name in {line.split()[0] for line in listed if len(line.split()) > 1}:
        window = read_window(tmux, name)
        remove(tmux, window, [pane.id for pane in window.panes.values() if pane.role])
