"""Talks to one tmux server. All our tmux commands go through here."""

import os
import re
import shutil
import tempfile
import threading
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from ..config.errors import CockpitError

if TYPE_CHECKING:
    import libtmux

OLDEST = (3, 2)


class TmuxError(CockpitError):
    pass


def as_format(text: str) -> str:
    """`text` for a place in which tmux expands formats."""
    return text.replace("#", "##")


def as_argument(text: str) -> str:
    """An argument that ends in `;` would end the command."""
    return text[:-1] + "\\;" if text.endswith(";") else text


def quoted(text: str) -> str:
    """One word of tmux.conf."""
    return "'" + text.replace("'", "'\"'\"'") + "'"


class Tmux:
    def __init__(self, socket: str | None = None) -> None:
        """With no socket, the user's default server."""
        self.socket = socket
        self._server: libtmux.Server | None = None
        self._loading: threading.Thread | None = None

    @classmethod
    def of_this_terminal(cls) -> "Tmux | None":
        socket = os.environ.get("TMUX", "").rsplit(",", 2)[0]
        return cls(socket) if socket else None

    @classmethod
    def required(cls, outside: bool = False) -> "Tmux":
        """This terminal's, or with `outside` the default one. It is checked to be new enough."""
        tmux = cls.of_this_terminal()
        if not shutil.which("tmux"):
            raise TmuxError(
                "tmux is not installed. Without it, `cockpit-pane agents` shows the tabs in any terminal"
            )
        if not tmux and not outside:
            raise TmuxError(
                "this is not a tmux pane. `cockpit up` starts one; `cockpit-pane agents` runs right here"
            )
        tmux = tmux or cls()
        printed = "".join(tmux.run(["-V"]))
        version = re.search(r"(\d+)\.(\d+)", printed)
        if version and (int(version[1]), int(version[2])) < OLDEST and "openbsd" not in printed:
            raise TmuxError(f"{printed} is too old for side panes: they need tmux 3.2a or later")
        return tmux

    def is_ready(self) -> bool:
        """Whether a command would be quick. The first call begins to load libtmux in the background."""
        if self._loading is None:
            self._loading = threading.Thread(target=import_module, args=("libtmux",), daemon=True)
            self._loading.start()
        return not self._loading.is_alive()

    def run(self, *commands: list[str]) -> list[str]:
        """Several commands run as one, with nothing drawn between them. Returns the lines that they print."""
        from libtmux import Server, exc  # Slow, and most commands do not need it.

        self._server = self._server or Server(socket_path=self.socket)
        words = [word for command in commands for word in (";", *map(as_argument, command))][1:]
        try:
            done = self._server.cmd("-u", *words)  # Without -u, tmux mangles its output under LC_ALL=C.
        except (exc.LibTmuxException, OSError) as error:
            raise TmuxError(f"tmux cannot be run: {error}") from None
        if done.returncode:
            raise TmuxError(f"tmux: {' '.join(done.stderr) or 'it failed'}")
        return done.stdout

    def become_client(self, *arguments: str) -> NoReturn:
        os.execvp(
            "tmux", ["tmux", *(["-S", self.socket] if self.socket else []), *map(as_argument, arguments)]
        )

    def copy(self, text: str) -> None:
        """To a paste buffer, and to the clipboard of a terminal that lets tmux."""
        with tempfile.NamedTemporaryFile() as file:
            file.write(text.encode(errors="replace"))
            file.flush()
            self.run(["load-buffer", "-w", as_format(file.name)])

    def say(self, text: str, pane: str) -> None:
        self.run(["display-message", "-t", pane, as_format(text).replace("%", "%%")])
