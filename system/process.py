"""A client's process, as a hook or a render reported it."""

import math
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

# On macOS, psutil lets the last two through when it reads a process that is just starting or ending.
_UNREADABLE = (psutil.Error, OSError, SystemError)
_CLOCK_SLACK_S = 2
_NEW_FOR_LOOKS = 3  # A shell that has forked takes a moment to become the program.
T = TypeVar("T")


def _began_at(process: psutil.Process, ticks: str) -> bool:
    return ticks == str(round((process.create_time() - psutil.boot_time()) * os.sysconf("SC_CLK_TCK")))


class ClientProcess:
    def __init__(self, pid: int, seen_at: float, start_ticks: Callable[[], str] = str) -> None:
        """A process that began after `seen_at` is another program that has reused the client's pid.

        A match of `start_ticks` overrules that: on Linux, setting the clock ahead moves every start time.
        """
        self._process: psutil.Process | None = None
        self.arguments: list[str] = []  # They can hold a team's key: never store or show them.
        with suppress(*_UNREADABLE):
            process = psutil.Process(pid)
            if process.create_time() <= seen_at + _CLOCK_SLACK_S or _began_at(process, start_ticks()):
                self._process = process
                self.arguments = process.cmdline()

    def _ask(self, question: Callable[[psutil.Process], T], otherwise: T) -> T:
        with suppress(*_UNREADABLE):
            if self._process:
                return question(self._process)
        return otherwise

    def is_alive(self) -> bool:
        return self._ask(lambda own: own.is_running() and own.status() != psutil.STATUS_ZOMBIE, False)

    def is_there(self) -> bool:
        """Far quicker than `is_alive`, for a process that was alive a moment ago. A zombie counts."""
        with suppress(OSError):
            if self._process:
                os.kill(self._process.pid, 0)
                return True
        return False

    def standing(self) -> tuple[bool, float]:
        """(is suspended, start time). Of the clients in a pane, the user's own sorts first."""
        return self._ask(lambda own: (own.status() == psutil.STATUS_STOPPED, own.create_time()), (True, 0.0))

    def runs_under(self, pid: int) -> bool:
        return self._ask(lambda own: own.pid == pid, False) or pid in self.parent_pids()

    def parent_pids(self) -> list[int]:
        """The nearest first."""
        return self._ask(lambda own: [each.pid for each in own.parents()], [])

    def program(self) -> str:
        return self._ask(psutil.Process.exe, "")

    def cwd(self) -> str:
        return self._ask(psutil.Process.cwd, "")

    def open_paths(self) -> list[str]:
        return self._ask(lambda own: [each.path for each in own.open_files()], [])

    def is_in_editor(self, prompt_file: str) -> bool:
        """Whether the client has handed its terminal to the user's editor, to write a prompt in."""
        lines = (ClientProcess(child.pid, math.inf).arguments for child in self._children(recursive=True))
        return bool(prompt_file) and any(
            re.search(prompt_file, argument) for line in lines for argument in line
        )

    def terminal(self) -> str:
        # psutil 7 lists the terminals once, and so knows none that was opened after its first look.
        with suppress(AttributeError):
            vars(psutil)["_psposix"].get_terminal_map.cache_clear()
        return self._ask(psutil.Process.terminal, "") or ""

    def has(self, *flags: str) -> bool:
        return any(flag in self.arguments for flag in flags)

    def is_suspended(self) -> bool:
        return self._ask(psutil.Process.status, "") == psutil.STATUS_STOPPED

    def has_child_since(self, at: float, but: tuple[str, ...]) -> bool:
        """Whether a child that began after `at` still runs, with none of `but` in its command."""
        for child in self._children():
            with suppress(*_UNREADABLE):
                command = " ".join(child.cmdline()) if child.create_time() > at - _CLOCK_SLACK_S else ""
                if command and not any(each in command for each in but):
                    return True
        return False

    def _children(self, recursive: bool = False) -> list[psutil.Process]:
        return self._ask(lambda own: own.children(recursive), [])

    def suspend(self) -> None:
        self._ask(psutil.Process.suspend, None)

    def resume(self) -> None:
        self._ask(psutil.Process.resume, None)

    def terminate(self) -> None:
        self._ask(psutil.Process.terminate, None)  # psutil checks that the pid is still this process's.

    def environment(self) -> dict[str, str] | None:
        """The environment holds secrets: never store or show it."""
        return self._ask(psutil.Process.environ, None) if self.is_alive() else None

    def option(self, flag: str) -> str:
        """The value of `--flag VALUE` or `--flag=VALUE` on its command line; empty if it has none."""
        for argument, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            if argument == flag:
                return following
            if argument.startswith(f"{flag}="):
                return argument.partition("=")[2]
        return ""


def started_with(parent: int, flag: str, value: str) -> int:
    """The last process under `parent` that has this option; 0 if there is none."""
    with suppress(*_UNREADABLE):
        for child in reversed(psutil.Process(parent).children(recursive=True) if parent else []):
            if ClientProcess(child.pid, math.inf).option(flag) == value:
                return child.pid
    return 0


class ProcessesNamed:
    """The user's processes whose names begin so. Any other process is looked at only while it is new."""

    def __init__(self, start: str) -> None:
        self._start, self._found, self._looks = start, dict[int, ClientProcess](), dict[int, int]()

    def find(self) -> dict[int, ClientProcess]:
        self._looks = {pid: self._looks.get(pid, 0) + 1 for pid in psutil.pids()}
        self._found = {pid: each for pid, each in self._found.items() if each.is_alive()}
        for pid in (pid for pid, looks in self._looks.items() if looks <= _NEW_FOR_LOOKS):
            with suppress(*_UNREADABLE):
                process = psutil.Process(pid)
                if (
                    pid not in self._found
                    and process.name().startswith(self._start)
                    and process.uids().real == os.getuid()
                ):
                    self._found[pid] = ClientProcess(pid, math.inf)
        return self._found
