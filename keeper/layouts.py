"""Writes down each session's tmux window, which tmux takes with it when it goes down."""

import os
import threading
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from ..config import paths
from ..sessions.live.watcher import Watcher
from ..sessions.windows import SavedWindow, save_window
from ..system.threads import in_thread
from ..system.tmux_env import server_of
from ..tmux.layout import read_windows
from ..tmux.server import Tmux, TmuxError

_REST_S = (2.5, 300.0)  # The range of the interval, which grows while nobody does anything.
_REST_SHARE = 0.25
_SESSIONS_PER_S = 25  # With more sessions than that, they are looked at less often.


def _typed_at(terminal: str) -> float:
    with suppress(OSError):
        return os.stat(terminal).st_atime
    return 0.0


class _Server:
    """tmux tells of no change. People make them, so it is asked after a key, a prompt or an attach."""

    def __init__(self, socket: str, pid: int) -> None:
        self._socket, self._pid = socket, pid
        self._thread: threading.Thread | None = None
        self._saved: dict[str, SavedWindow] = {}
        self._panes: dict[str, str] = {}  # By session.
        self._terminals: list[str] = []
        self._read_at = self._changed_at = 0.0

    def _stirred_at(self, watchers: list[Watcher]) -> float:
        times = [self._changed_at, *(each.keeper.status_at for each in watchers)]
        with suppress(OSError):  # tmux changes the socket's mode when a terminal attaches.
            times.append(os.stat(self._socket).st_ctime)
        return max(*times, *map(_typed_at, self._terminals))

    def refresh(self, watchers: list[Watcher], now: float) -> None:
        panes = {each.ref.id: each.variable("TMUX_PANE") for each in watchers}
        if self._thread and self._thread.is_alive():
            return
        if panes == self._panes:
            if (rested_s := abs(now - self._read_at)) < _REST_S[0]:
                return
            if rested_s < min(_REST_S[1], (now - self._stirred_at(watchers)) * _REST_SHARE):
                return
        else:
            self._panes, self._changed_at = panes, now
        self._read_at = now
        from_up = {each.ref.id for each in watchers if _is_from_up(each)}
        self._thread = in_thread("tmux", partial(self._record, from_up, now))

    def _record(self, from_up: set[str], now: float) -> None:
        try:
            windows, self._terminals = read_windows(Tmux(self._socket), self._pid)
        except TmuxError:
            return  # What was saved last is what `reopen` needs.
        for name, pane in self._panes.items():
            window = replace(windows[pane], from_up=name in from_up) if pane in windows else None
            if window and window != self._saved.get(name):
                self._saved[name], self._changed_at = window, now
                save_window(name, window)
        self._saved = {name: window for name, window in self._saved.items() if name in self._panes}


def _is_from_up(watcher: Watcher) -> bool:
    return watcher.setup.option("--settings").startswith(f"{paths.up_dir()}/")


class Layouts:
    def __init__(self) -> None:
        self._servers: dict[tuple[str, int], _Server] = {}
        self._looked_at, self._count = 0.0, 0

    def refresh(self, watchers: Collection[Watcher], now: float) -> None:
        if len(watchers) == self._count and abs(now - self._looked_at) < len(watchers) / _SESSIONS_PER_S:
            return
        self._looked_at, self._count = now, len(watchers)
        by_server: dict[tuple[str, int], list[Watcher]] = {}
        for watcher in watchers:
            if watcher.ref.attended and (variable := watcher.variable("TMUX")):
                by_server.setdefault(server_of(variable), []).append(watcher)
        self._servers = {key: self._servers.get(key) or _Server(*key) for key in by_server}
        for key, server in self._servers.items():
            server.refresh(by_server[key], now)
