"""Which thread each of Codex's screens shows.

A screen is a `codex` on a terminal. Its threads run in one server for all screens, so neither its hooks nor
its files tell. But it puts the thread's name into its terminal's title, and tmux keeps that.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...system import subprocesses
from ...system.process import ClientProcess
from .threads import Thread

WAITING = "Action Required"
_WORKING = "[\u2800-\u28ff]"
_NAME = re.compile(rf"(?:\[ . \] {WAITING} \| |{_WORKING} )?(.*) \| ")
_CUT_AFTER = 20  # A title that has so much of a name may have left out the rest.
_TMUX_ANSWERS_S, _STARTS_WITHIN_S = 1.0, 30


class Screen:
    def __init__(self, pid: int, process: ClientProcess, environment: dict[str, str]) -> None:
        self.pid, self.process, self.started_at = pid, process, process.standing()[1]
        self.tmux, self.pane = environment.get("TMUX", ""), environment.get("TMUX_PANE", "")
        self.cwd = os.path.realpath(
            os.path.join(process.cwd(), process.option("-C") or process.option("--cd"))
        )
        self.title = ""

    @property
    def shows_work(self) -> bool:
        return WAITING in self.title or bool(re.search(_WORKING, self.title))

    @property
    def shown_name(self) -> str:
        return named[1] if (named := _NAME.match(self.title)) and not named[1].endswith(WAITING) else ""

    def names(self, thread: Thread) -> bool:
        shown, name = self.shown_name, thread.name
        is_cut = len(shown) >= _CUT_AFTER and name.startswith(shown.rstrip(".…"))
        return thread.id[:23] in self.title or bool(shown and (shown == name or is_cut))


class Match(NamedTuple):
    screen: Screen
    is_guessed: bool


def titles_on(socket: str) -> dict[str, str]:
    """By pane. Raises OSError if tmux does not answer."""
    command = ["tmux", "-u", "-S", socket, "list-panes", "-a", "-F", "#{pane_id} #{pane_title}"]
    lines = subprocesses.run(command, "/", _TMUX_ANSWERS_S, max_bytes=1 << 20).out.decode(errors="replace")
    return {pane: title for pane, _, title in (line.partition(" ") for line in lines.split("\n"))}


def _began_with(screen: Screen, thread: Thread, screens: Sequence[Screen], threads: Sequence[Thread]) -> bool:
    """Whether the thread is the first after the screen's start, and no other screen was starting then."""
    earlier = [each.loaded_at for each in threads if each.loaded_at < thread.loaded_at]
    since = max([screen.started_at - _STARTS_WITHIN_S, *earlier])
    starting = [
        each for each in screens if since < each.started_at <= thread.loaded_at and each.cwd == screen.cwd
    ]
    return starting == [screen]


def _signs(
    screen: Screen, thread: Thread, screens: Sequence[Screen], threads: Sequence[Thread]
) -> tuple[bool, ...]:
    """What speaks for the pair, the surest first. Empty if it cannot be."""
    is_named, is_asked_for = screen.names(thread), screen.process.has(thread.id)
    is_here = not thread.cwd or os.path.realpath(thread.cwd) == screen.cwd
    if not (is_named or is_asked_for or (is_here and thread.loaded_at >= screen.started_at)):
        return ()
    was_left = any(each.forked_from == thread.id for each in threads)  # A fork keeps the name.
    return (
        is_named,
        not (screen.shown_name or thread.name),
        is_here,
        not was_left,
        is_asked_for,
        _began_with(screen, thread, screens, threads),
    )


def matched(screens: Sequence[Screen], threads: Sequence[Thread]) -> dict[str, Match]:
    """By thread. The server keeps a thread for a minute after its screen has left it."""
    pairs = [
        (signs, screen, thread)
        for thread in sorted(threads, key=lambda each: each.loaded_at)
        for screen in sorted(screens, key=lambda each: each.started_at)
        if (signs := _signs(screen, thread, screens, threads))
    ]
    pairs.sort(key=lambda pair: pair[0], reverse=True)
    found: dict[str, Match] = {}
    while pairs:
        signs, screen, thread = pairs[0]
        rivals = [pair for pair in pairs[1:] if pair[1] is screen or pair[2] is thread]
        is_guessed = any(pair[0] == signs for pair in rivals) or any(
            each.is_guessed and each.screen.shown_name == screen.shown_name for each in found.values()
        )
        found[thread.id] = Match(screen, is_guessed)
        pairs = [pair for pair in pairs[1:] if pair not in rivals]
    return found
