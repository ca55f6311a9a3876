"""A Claude Code process that a hook or a render named."""

import os
import re
from collections.abc import Callable
from contextlib import suppress

import psutil

from .client_settings import option_that_silences

# On macOS, psutil lets the last two through when it reads a process that is just starting or ending.
_UNREADABLE = (psutil.Error, OSError, SystemError)
_CLOCK_SLACK_S = 2
_PROMPT_FILE = re.compile(r"claude-prompt-[0-9a-f-]+\.md")


def _began_at(process: psutil.Process, ticks: str) -> bool:
    return ticks == str(round((process.create_time() - psutil.boot_time()) * os.sysconf("SC_CLK_TCK")))


class ClientProcess:
    def __init__(self, pid: int, heard_at: float, start_ticks: Callable[[], str] = str) -> None:
        """A process that began after the client was `heard_at` has only inherited its number.

        Unless it has the client's `start_ticks`: on Linux, a clock that is set ahead moves every start.
        """
        self._process: psutil.Process | None = None
        self._arguments: list[str] = []  # They can hold a team's key: never store or show them.
        with suppress(*_UNREADABLE):
            process = psutil.Process(pid)
            if process.create_time() <= heard_at + _CLOCK_SLACK_S or _began_at(process, start_ticks()):
                self._process = process
                self._arguments = process.cmdline()

    def is_alive(self) -> bool:
        try:
            return bool(
                self._process
                and self._process.is_running()
                and self._process.status() != psutil.STATUS_ZOMBIE
            )
        except _UNREADABLE:
            return False

    def is_there(self) -> bool:
        """Far quicker than `is_alive`, for one that was alive a moment ago. A zombie is still there."""
        with suppress(OSError):
            if self._process:
                os.kill(self._process.pid, 0)
                return True
        return False

    def standing(self) -> tuple[bool, float]:
        """Whether it is suspended, and when it began. Of the clients in a pane, the least is the person's."""
        with suppress(*_UNREADABLE):
            if self._process:
                return self._process.status() == psutil.STATUS_STOPPED, self._process.create_time()
        return True, 0.0

    def runs_under(self, pid: int) -> bool:
        with suppress(*_UNREADABLE):
            if self._process:
                return any(each.pid == pid for each in (self._process, *self._process.parents()))
        return False

    def is_in_editor(self) -> bool:
        """Whether it has handed its terminal to the person's editor, to write a prompt in."""
        with suppress(*_UNREADABLE):
            children = self._process.children(recursive=True) if self._process else []
            lines = (ClientProcess(child.pid, float("inf"))._arguments for child in children)
            return any(_PROMPT_FILE.search(argument) for line in lines for argument in line)
        return False

    def terminal(self) -> str:
        # psutil 7 lists the terminals once, and so knows none that was opened after its first look.
        with suppress(AttributeError):
            vars(psutil)["_psposix"].get_terminal_map.cache_clear()
        with suppress(*_UNREADABLE):
            return (self._process and self._process.terminal()) or ""
        return ""

    def has(self, *flags: str) -> bool:
        return any(flag in self._arguments for flag in flags)

    def option_that_silences(self) -> str:
        """What it was started with that leaves out the user's hooks; empty if nothing."""
        sources = self.option("--setting-sources")
        if any(each.startswith("--setting-sources") for each in self._arguments) and "user" not in sources:
            return "--setting-sources"
        return option_that_silences(self._arguments, self.environment() or {})

    def is_suspended(self) -> bool:
        with suppress(*_UNREADABLE):
            return bool(self._process and self._process.status() == psutil.STATUS_STOPPED)
        return False

    def has_child_since(self, at: float, but: tuple[str, ...]) -> bool:
        """Whether a process that it has started since then still runs, with none of `but` in its command."""
        for child in self._children():
            with suppress(*_UNREADABLE):
                command = " ".join(child.cmdline()) if child.create_time() > at - _CLOCK_SLACK_S else ""
                if command and not any(each in command for each in but):
                    return True
        return False

    def _children(self) -> list[psutil.Process]:
        with suppress(*_UNREADABLE):
            return self._process.children() if self._process else []
        return []

    def terminate(self) -> None:
        with suppress(*_UNREADABLE):
            if self._process:
                self._process.terminate()  # psutil checks that the number is still this process's.

    def environment(self) -> dict[str, str] | None:
        """It holds secrets: never store or show it."""
        with suppress(*_UNREADABLE):
            if self._process and self.is_alive():
                return self._process.environ()
        return None

    def option(self, flag: str) -> str:
        """The value of `--flag VALUE` or `--flag=VALUE` on its command line; empty if it has none."""
        for argument, following in zip(self._arguments, [*self._arguments[1:], ""], strict=False):
            if argument == flag:
                return following
            if argument.startswith(f"{flag}="):
                return argument.partition("=")[2]
        return ""


def started_with(parent: int, flag: str, value: str) -> int:
    """The last process under `parent` that has this option; 0 if there is none."""
    with suppress(*_UNREADABLE):
        for child in reversed(psutil.Process(parent).children(recursive=True) if parent else []):
            if ClientProcess(child.pid, float("inf")).option(flag) == value:
                return child.pid
    return 0
