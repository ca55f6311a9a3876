"""Keeps a line fresh between the client's runs, by sending updates to the link. See hooks/line.ts."""

import time

from ..config import paths
from ..state import files, inbox, steps
from . import frames
from .known import Known
from .render import Render

RUNS_EVERY_S = 5  # The interval that is installed with a link.
_FIRST_S = 1.05  # A client that runs the line every second gets there first.
_SETTLES_S = 5  # For this long after an event, a status can change with time alone.


class _Line:
    def __init__(self, pid: int, render: Render, variables: list[bytes]) -> None:
        self._pid, self._render, self._variables = pid, render, variables
        self.printed = self.shown = render.line
        self.due_at = time.monotonic() + _FIRST_S
        self._inputs = frames.inputs(paths.file_name(render.session_id))
        self._stamps: list[files.Stamp | None] = []
        self._ticks = True

    def drop_update(self) -> None:
        """The link notices a run only if that prints something new. If this fails, `refresh` tells it."""
        self.shown = self.printed if inbox.tell_line(self._pid, self.printed, self.printed) else ""

    def refresh(self, now: float, sessions: dict[str, Known]) -> bool:
        """Returns whether all went well. A figure that changes by the minute is left to the client's runs."""
        render, before, self._stamps = self._render, self._stamps, list(map(files.stamp, self._inputs))
        is_settling = any(stamp and 0 <= now - stamp[0] / 1e9 < _SETTLES_S for stamp in self._stamps)
        if before == self._stamps and (render.is_hidden or not (self._ticks or is_settling)):
            self.due_at = time.monotonic() // 1 + 1  # All together: waking is most of what they cost.
            return True
        frames.take_on(self._variables)
        if not render.redraw(now, sessions):
            return False
        self._ticks, self.shown, self.due_at = render.line != self.shown, render.line, time.monotonic() + 1
        return not self._ticks or inbox.tell_line(self._pid, self.printed, self.shown)


class Updates:
    def __init__(self) -> None:
        self._lines: dict[int, _Line] = {}  # By client.

    def note_run(self, pid: int, render: Render, variables: list[bytes]) -> None:
        before = self._lines.pop(pid, None)
        if inbox.has_inbox(pid):
            line = self._lines[pid] = _Line(pid, render, variables)
            if not before or before.shown != before.printed == render.line:
                line.drop_update()

    def forget(self, pid: int) -> None:
        self._lines.pop(pid, None)

    def wait_s(self) -> float | None:
        """None while there is nothing to keep fresh."""
        due_at = min((line.due_at for line in self._lines.values()), default=None)
        return due_at and max(0.0, due_at - time.monotonic())

    def send_due(self, sessions: dict[str, Known]) -> None:
        """A line that cannot be drawn or sent is left to the client's next run."""
        moment = time.monotonic()
        for pid in [pid for pid, line in self._lines.items() if line.due_at <= moment]:
            if (line := self._lines.pop(pid)).refresh(time.time(), sessions):
                self._lines[pid] = line


def send_until_the_next_run(pid: int, render: Render) -> None:
    """For a run that the drawer did not serve, such as a client's first."""
    line = _Line(pid, render, frames.own_values())
    line.drop_update()
    sessions, end = dict[str, Known](), time.monotonic() + RUNS_EVERY_S
    while line.due_at < end and steps.is_running(pid):
        time.sleep(max(0.0, line.due_at - time.monotonic()))
        if not inbox.has_inbox(pid):
            line.due_at += 1
        elif not line.refresh(time.time(), sessions):
            return
