"""Decides when the user's own command is run for each session."""

import threading
from collections.abc import Iterable
from functools import partial

from ..config.settings import Settings
from ..model.tracker import Tracker
from ..sources import user_command
from ..state import files
from ..state.client import payload_path
from .jobs import Job


class Commands:
    def __init__(self, done: threading.Event) -> None:
        self._done = done
        self._jobs: dict[tuple[str, str], Job[str]] = {}  # by session and command

    def refresh(self, trackers: Iterable[Tracker], settings: Settings) -> list[Tracker]:
        """Starts what is due. Returns the sessions that have a new output."""
        command = settings.command_run if "command" in settings.statusline_pills else ""
        before = {tracker: tracker.slow.command_output for tracker in trackers}
        jobs: dict[tuple[str, str], Job[str]] = {}
        for tracker in before:
            tracker.slow.command_output = ""
            if not command or not files.stamp(payload_path(tracker.id)):  # No status line, no pill.
                continue
            key = (tracker.id, command)
            job = jobs[key] = self._jobs.get(key) or Job[str]("command.run", self._done)
            if job.rested_s() >= settings.command_interval_s:
                job.start(
                    partial(
                        user_command.first_line,
                        command,
                        settings.command_timeout_s,
                        tracker.id,
                        tracker.cwd or "/",
                    )
                )
            tracker.slow.command_output = job.result or ""
        self._jobs = jobs
        return [tracker for tracker, output in before.items() if output != tracker.slow.command_output]
