"""Runs tmux commands, each under a deadline. libtmux's calls come through here too: see `objects.py`."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, Self

from ..config import paths
from ..config.errors import CockpitError
from ..state import files
from ..system import subprocesses
from ..system.tmux_env import server_of

OLDEST = "3.2a"
FIELD_END = "<cockpit>"  # Separates the fields of a format whose values may hold any character.
_TIMEOUT_S = 5
_MAX_BYTES = 8 << 20


class TmuxError(CockpitError):
    pass


class TmuxTimeoutError(TmuxError):
    """tmux may still carry the command out when it goes on, so never send it again."""


def _version(text: str) -> tuple[int, int, str] | None:
    found = re.search(r"(\d+)\.(\d+)([a-z]?)", text)
    return (int(found[1]), int(found[2]), found[3]) if found else None


def is_too_old(printed: str) -> bool:
    """`printed` is the output of `tmux -V`. A build that has no number counts as new."""
    version, oldest = _version(printed), _version(OLDEST)
    return bool(version and oldest and version < oldest)


def as_format(text: str) -> str:
    """Escapes `text` for a place in which tmux expands formats."""
    return text.replace("#", "##")


def as_argument(text: str) -> str:
    """Escapes a final `;`, which would end the command."""
    return text[:-1] + "\\;" if text.endswith(";") else text


def quoted(text: str) -> str:
    """Quotes `text` as one word of tmux.conf."""
    return "'" + text.replace("'", "'\"'\"'") + "'"


def chained(*commands: list[str]) -> list[str]:
    """The words of several commands that tmux runs as one, with nothing drawn between them."""
    return [word for command in commands for word in (";", *map(as_argument, command))][1:]


def run_tmux(words: list[str]) -> list[str]:
    """Returns the lines that tmux prints."""
    command = ["tmux", "-u", *words]  # Without -u, tmux mangles its output under LC_ALL=C.
    try:
        done = subprocesses.run(command, None, _TIMEOUT_S, max_bytes=_MAX_BYTES, runs_while_closing=True)
    except TimeoutError:
        raise TmuxTimeoutError(f"tmux did not answer within {_TIMEOUT_S} s") from None
    except OSError as error:
        raise TmuxError(f"tmux cannot be run: {error}") from None
    if done.code:
        problem = " ".join(done.problem.splitlines()) or "it failed"
        gone = re.fullmatch(r"can't find \w+: (%\d+)", problem)
        raise TmuxError(f"there is no pane {gone[1]} any more" if gone else f"tmux: {problem}")
    return list(map(os.fsdecode, done.out.splitlines()))


def remembered_sockets() -> list[str]:
    return [os.fsdecode(path.read_bytes()) for path in Path(paths.state_dir(), "servers").glob("_*")]


class Tmux:
    def __init__(self, socket: str | None = None) -> None:
        """With no socket, the user's default server."""
        self.socket = socket

    @classmethod
    def of_this_terminal(cls) -> Self | None:
        socket, _ = server_of(os.environ.get("TMUX", ""))
        return cls(socket) if socket else None

    @classmethod
    def required(cls, outside: bool = False) -> Self:
        """This terminal's server, or with `outside` the default one. Raises if tmux is missing or old."""
        tmux = cls.of_this_terminal()
        if not shutil.which("tmux"):
            raise TmuxError(
                "tmux is not installed. Without it, `cockpit-pane agents` shows the tabs in any terminal"
            )
        if not tmux and not outside:
            raise TmuxError(
                "this is not a tmux pane. `cockpit up` starts one; `cockpit-pane agents` runs right here"
            )
        if is_too_old(printed := "".join(run_tmux(["-V"]))):
            raise TmuxError(f"{printed} is too old for side panes: they need tmux {OLDEST} or later")
        return tmux or cls()

    def run(self, *commands: list[str]) -> list[str]:
        """Runs the commands as one. Returns the lines that they print."""
        return run_tmux(self.command(*chained(*commands))[1:])

    def _ask(self, *command: str) -> list[str]:
        """Empty if no server is running."""
        try:
            return self.run(list(command))
        except TmuxTimeoutError:
            raise
        except TmuxError:
            return []

    def session_names(self) -> list[str]:
        return self._ask("list-sessions", "-F", "#{session_name}")

    def is_running(self) -> bool:
        """Also while the server reads tmux.conf, when it has no session yet."""
        return bool(self._ask("show-options", "-gv", "prefix"))

    def remember(self) -> None:
        """Records that this server holds something of ours, so that an uninstall finds it."""
        socket = self.socket or "".join(self.run(["list-sessions", "-F", "#{socket_path}"])[:1])
        with suppress(OSError):
            files.replace(f"{paths.state_dir()}/servers/{paths.file_name(socket)}", os.fsencode(socket))

    def command(self, *words: str) -> list[str]:
        return ["tmux", *(["-S", self.socket] if self.socket else []), *words]

    def become_client(self, *arguments: str) -> NoReturn:
        os.execvp("tmux", self.command(*map(as_argument, arguments)))

    def copy(self, text: str) -> None:
        """Copies to a paste buffer, and to the clipboard if the terminal allows that."""
        with tempfile.NamedTemporaryFile() as file:
            file.write(text.encode(errors="replace"))
            file.flush()
            self.run(["load-buffer", "-w", as_format(file.name)])

    def say(self, text: str, pane: str, seconds: int = 0) -> None:
        self.show(text, ["-t", pane], seconds * 1000)

    def show(self, text: str, target: list[str], milliseconds: int) -> None:
        """Shows a message until a key is pressed. 0 ms stands for the user's `display-time`."""
        delay = ["-d", str(milliseconds)] if milliseconds else []
        # A run of # is halved when it is expanded, and unless it opens a style, again when it is drawn.
        text = re.sub(r"#{2,}(?![#\[])", lambda run: run[0] * 2, text)
        self.run(["display-message", *delay, *target, as_format(text).replace("%", "%%")])
