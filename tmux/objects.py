"""libtmux's `Server`, with every tmux call under our deadline. The import is slow: do it only when acting."""

import shlex

from libtmux import Pane, Server
from libtmux.common import tmux_cmd
from libtmux.formats import FORMAT_SEPARATOR

from .server import FIELD_END, Tmux, as_argument, run_tmux

_ROW_END = "<cockpit-row>"


class Program(str):
    """A command line for libtmux's `shell=`. tmux gets its words, as the user's shell may quote otherwise."""


def server_of(tmux: Tmux) -> Server:
    return Server(socket_path=tmux.socket)


def pane_of(tmux: Tmux, pane_id: str) -> Pane:
    """A pane to act on. tmux is not asked, so only its id is filled in."""
    return Pane(server_of(tmux), pane_id=pane_id)


def _listing(words: list[str]) -> list[str]:
    """A row for each object. libtmux's own parsing fails on a folder whose name has a newline."""
    text = "".join(run_tmux([*words[:-1], words[-1].replace(FORMAT_SEPARATOR, FIELD_END) + _ROW_END]))
    return text.replace(FORMAT_SEPARATOR, "").replace(FIELD_END, FORMAT_SEPARATOR).split(_ROW_END)[:-1]


def _run(self: tmux_cmd, *arguments: object, tmux_bin: str | None = None) -> None:
    words = list(map(str, arguments))
    if isinstance(arguments[-1], Program):
        words[-1:] = ["--", *map(as_argument, shlex.split(words[-1]))]
    is_listing = words[-1].startswith("-F") and words[-1].count(FORMAT_SEPARATOR) > 1
    self.cmd, self.returncode, self.stderr = words, 0, []  # A failure raises TmuxError instead.
    self.stdout = _listing(words) if is_listing else run_tmux(words)


# libtmux starts every tmux process here, with no timeout. Overriding `Server.cmd` would miss its listings.
tmux_cmd.__init__ = _run
