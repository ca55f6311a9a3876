"""Decides when the user's own pills' commands are run for each session."""

import threading
from collections.abc import Iterable
from functools import partial

from msgspec import Struct

from ..config.settings import Settings
from ..sessions.live.watcher import Watcher
from ..state import files
from ..state.statusline_state import payload_path
from ..system import user_command
from .jobs import Job


class Commands(Struct):
    _done: threading.Event
    _jobs: dict[tuple[str, str, str], Job[str]] = {}  # By session, pill and command.

    def refresh(self, watchers: Iterable[Watcher], settings: Settings) -> list[Watcher]:
        """Starts the commands that are due. Returns the sessions that have a new output."""
        commands, before = settings.commands, {watcher: watcher.keeper.outputs for watcher in watchers}
        earlier, self._jobs = self._jobs, {}
        for watcher in before:
            outputs: dict[str, str] = {}
            has_line = commands and files.stamp(payload_path(watcher.id))  # No status line, no pill.
            for name, (command, interval_s, timeout_s) in commands.items() if has_line else ():
                key, setting = (
                    (watcher.id, name, command),
                    "command.run" if name == "command" else f"pills.{name}",
                )
                job = self._jobs[key] = earlier.get(key) or Job[str](setting, self._done)
                if job.rested_s() >= interval_s:
                    job.start(
                        partial(user_command.first_line, command, timeout_s, watcher.id, watcher.cwd or "/")
                    )
                outputs |= {name: job.result} if job.result else {}
            watcher.keeper.outputs = outputs or None
        return [watcher for watcher, outputs in before.items() if outputs != watcher.keeper.outputs]
