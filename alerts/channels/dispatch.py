"""Sends alerts through the channels. Each channel has its own thread, so that none can delay another."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from msgspec import Struct

from ...config.errors import CockpitError
from ...config.settings import Settings
from ...system import subprocesses
from ...system.threads import in_thread
from ...tmux.overview import Overview
from ...tmux.server import Tmux, TmuxError
from ..alert import Alert, body_of, line_of, title_of
from . import desktop, terminal
from .tmux import Servers

_SHOWN_S, _NEWS_SHOWN_S = 5, 3  # tmux freezes its display that long, unless a key is pressed.


class Delivery(Struct):
    """Alerts that are sent together. Each channel's method returns where they went, or raises why not."""

    alerts: list[Alert]
    servers: Servers  # Every known server: the user is seldom looking at the session's own.
    settings: Settings
    _shown_at: float = 0.0
    _notice: list[str] = []
    _threads: list[threading.Thread] = []

    def start(self, channels: Iterable[str]) -> None:
        self._threads += [in_thread(f"alerts.{name}", getattr(self, name)) for name in channels]

    def _on_each_server(self, act: Callable[[Overview], list[str]]) -> list[str]:
        reached: list[str] = []

        def run(socket: str) -> None:
            with suppress(TmuxError):
                overview = self.servers.awaited(socket)
                reached.extend(act(overview) if overview else [])

        for thread in [in_thread("alerts", partial(run, socket)) for socket in self.servers.sockets]:
            thread.join()
        return reached

    def _on_each_terminal(self, act: Callable[[str, str], None]) -> list[str]:
        def write(terminals: dict[str, str]) -> list[str]:
            for tty, name in list(terminals.items()):
                try:
                    act(tty, name)
                except OSError:  # The terminal is gone, or its buffer is full.
                    del terminals[tty]
            return list(terminals)

        outside = write({each.origin.tty: each.origin.program for each in self.alerts if each.origin.tty})
        return outside + self._on_each_server(
            lambda found: write({each.tty: each.terminal for each in found.viewers})
        )

    def _show(self, text: Callable[[int], str], milliseconds: int) -> list[str]:
        """`text` is given each terminal's width."""

        def say(overview: Overview) -> list[str]:
            for viewer, target in overview.targets():
                Tmux(overview.socket).show(text(viewer.width), target, milliseconds)
            return [viewer.tty for viewer, _ in overview.targets()]

        return self._on_each_server(say)

    def message(self) -> list[str]:
        shown_s = _NEWS_SHOWN_S if self.alerts[0].reason.kind == "finished" else _SHOWN_S
        self._shown_at = time.monotonic()
        return self._show(partial(line_of, self.alerts), shown_s * 1000)

    @property
    def is_on_the_bar(self) -> bool:
        return bool(self._shown_at) and time.monotonic() - self._shown_at < _SHOWN_S

    def bell(self) -> list[str]:
        return self._on_each_terminal(lambda tty, _name: terminal.ring(tty))

    @property
    def _display(self) -> dict[str, str]:
        return {name: value for alert in self.alerts for name, value in alert.origin.display}

    def desktop(self) -> list[str]:
        title, body, way = title_of(self.alerts), body_of(self.alerts), self.settings.alerts_desktop
        viewers = [viewer for each in self.servers.overviews.values() for viewer in each.viewers]
        last = max(viewers, key=lambda viewer: viewer.active_at, default=None)
        is_remote = last.is_remote if last else any(alert.origin.is_remote for alert in self.alerts)
        by_terminal = partial(self._on_each_terminal, partial(terminal.notify, title, body))
        if way == "terminal" or (way != "system" and (is_remote or not desktop.notifier())):
            return by_terminal()
        try:
            self._notice.append(desktop.notify(title, body, self._display))
        except CockpitError:
            if way == "system" or self._display:
                raise
            return by_terminal()  # This machine has the notifier, but no desktop.
        return [desktop.notifier() or ""]

    def command(self) -> list[str]:
        alerts, settings = self.alerts, self.settings
        each = [alert.data() for alert in alerts]
        payload = each[0] | {"title": title_of(alerts), "text": body_of(alerts), "alerts": each}
        given = json.dumps(payload).encode() + b"\n"
        command, env = ["/bin/sh", "-c", settings.alerts_command], os.environ | self._display
        done = subprocesses.run(command, "/", settings.alerts_command_timeout_s, env, given)
        if done.code:
            raise CockpitError(f"exited with {done.code}: {done.problem}".removesuffix(": "))
        return ["your command"]

    def withdraw(self, is_latest: bool) -> None:
        """Removes the tmux message and the notification, once all their alerts have been answered."""

        def close() -> None:
            for thread in self._threads:
                thread.join(0 if self._notice else 1)
            for number in filter(None, self._notice):
                desktop.close(number, self._display)

        if is_latest and self.is_on_the_bar:
            in_thread("alerts.message", partial(self._show, lambda _: "", 1))
        in_thread("alerts.desktop", close)


def chosen(settings: Settings) -> list[str]:
    """The channels that the settings turn on."""
    is_on = {
        "message": settings.alerts_message,
        "bell": settings.alerts_bell,
        "desktop": settings.alerts_desktop != "off",
        "command": settings.alerts_command,
    }
    return [name for name in is_on if is_on[name]]


def is_quiet(settings: Settings, now: float) -> bool:
    start, _, end = settings.alerts_quiet_hours.partition("-")
    clock = time.strftime("%H:%M", time.localtime(now))
    return start <= clock < end if start <= end else not end <= clock < start
