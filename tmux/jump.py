"""Takes the user to a session's pane."""

import os
import shlex
from contextlib import suppress

from ..system.tmux_env import server_of
from ..text.clean import summary
from .overview import Overview, Spot, read_overview
from .server import Tmux, TmuxError


def go_to(overview: Overview, spot: Spot) -> str:
    """Shows the pane in the terminal that was used last. Returns what is left for the user to do."""
    tmux, own = Tmux(overview.socket), server_of(os.environ.get("TMUX", ""))[0]
    commands = [["select-window", "-t", f"{spot.session}:{spot.window}"], ["select-pane", "-t", spot.pane]]
    commands += [["switch-client", "-c", viewer.tty, "-t", spot.session] for viewer in overview.viewers[:1]]
    tmux.run(*commands)
    is_own = bool(own) and os.path.realpath(own) == os.path.realpath(overview.socket)
    if overview.viewers:
        return "" if is_own else f"It is shown in the terminal {overview.viewers[0].tty}"
    attach = shlex.join(tmux.command("attach", "-t", spot.session))
    with suppress(TmuxError):
        for viewer in read_overview(own).viewers[:1] if own and not is_own else ():
            Tmux(own).run(["detach-client", "-t", viewer.tty, "-E", attach])
            return ""
    return f"To see it: {summary(attach, 1000)}"
