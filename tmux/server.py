"""Talks to one tmux server. All our tmux commands go through here.

Not through libtmux: its import would delay a key or an interrupt by 0.1 s, and it has no timeout, which a
screen and the keeper need.
"""

import os
import re
import shutil
import subprocess
import tempfile
from typing import NoReturn, Self

from ..config.errors import CockpitError
from ..sources.tmux_variable import server_of

OLDEST = "3.2a"
_TIMEOUT_S = 5


class TmuxError(CockpitError):
    pass


def _version(text: str) -> tuple[int, int, str] | None:
    found = re.search(r"(\d+)\.(\d+)([a-z]?)", text)
    return (int(found[1]), int(found[2]), found[3]) if found else None


def is_too_old(printed: str) -> bool:
    """By what `tmux -V` prints. A build that has no number is taken to be new."""
    version, oldest = _version(printed), _version(OLDEST)
    return bool(version and oldest and version < oldest)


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
    def __init__(self, socket: str | None = None, is_patient: bool = False) -> None:
        """With no socket, the user's default server.

        tmux carries out a command that we have given up on. So work of several steps `is_patient`.
        """
        self.socket, self._timeout_s = socket, None if is_patient else _TIMEOUT_S

    @classmethod
    def of_this_terminal(cls) -> Self | None:
        socket, _ = server_of(os.environ.get("TMUX", ""))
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
        tmux = cls(tmux.socket if tmux else None, is_patient=True)
        printed = "".join(tmux.run(["-V"]))
        if is_too_old(printed):
            raise TmuxError(f"{printed} is too old for side panes: they need tmux {OLDEST} or later")
        return tmux

    def run(self, *commands: list[str]) -> list[str]:
        """Several commands run as one, with nothing drawn between them. Returns the lines that they print."""
        words = [word for command in commands for word in (";", *map(as_argument, command))][1:]
        command = self.command("-u", *words)  # Without -u, tmux mangles its output under LC_ALL=C.
        try:
            done = subprocess.run(
                command, capture_output=True, stdin=subprocess.DEVNULL, timeout=self._timeout_s
            )
        except subprocess.TimeoutExpired:
            raise TmuxError(f"tmux did not answer within {self._timeout_s} s") from None
        except OSError as error:
            raise TmuxError(f"tmux cannot be run: {error}") from None
        if done.returncode:
            raise TmuxError(f"tmux: {' '.join(os.fsdecode(done.stderr).splitlines()) or 'it failed'}")
        return list(map(os.fsdecode, done.stdout.splitlines()))

    def command(self, *words: str) -> list[str]:
        return ["tmux", *(["-S", self.socket] if self.socket else []), *words]

    def become_client(self, *arguments: str) -> NoReturn:
        os.execvp("tmux", self.command(*map(as_argument, arguments)))

    def copy(self, text: str) -> None:
        """To a paste buffer, and to the clipboard of a terminal that lets tmux."""
        with tempfile.NamedTemporaryFile() as file:
            file.write(text.encode(errors="replace"))
            file.flush()
            self.run(["load-buffer", "-w", as_format(file.name)])

    def say(self, text: str, pane: str, seconds: int = 0) -> None:
        self.show(text, ["-t", pane], seconds * 1000)

    def show(self, text: str, target: list[str], milliseconds: int) -> None:
        """For the user's `display-time`, unless told. Any key ends it sooner."""
        delay = ["-d", str(milliseconds)] if milliseconds else []
        # A run of # is halved when it is expanded, and unless it opens a style, again when it is drawn.
        text = re.sub(r"#{2,}(?![#\[])", lambda run: run[0] * 2, text)
        self.run(["display-message", *delay, *target, as_format(text).replace("%", "%%")])
