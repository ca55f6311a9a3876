"""Writes and removes the gate's flags, so that they match the reasons to hold."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from ..state import files, holds
from ..state.codec import dumps
from ..state.holds import Flag, Hold
from ..state.steps import Step
from .hold_reason import HoldReason


class GateFlags(Struct):
    _written: dict[str, tuple[bytes, files.Stamp | None]] = {}

    def set(self, reasons: list[HoldReason], steps: list[Step], may_release: bool) -> None:
        """`steps` are those that wait. One may be of a second terminal that has resumed a held session."""
        wanted = defaultdict[str, list[Hold]](list)
        for reason in reasons:
            pids = {counter.ref.key for counter in reason.clients if counter.ref.key}
            pids.update(step.pid for step in steps if reason.holds(step))
            for name in [holds.EVERYONE] if reason.holds_new_sessions else map(holds.flag_name, pids):
                wanted[name].append(reason.hold)
        for name, each in wanted.items():
            path, content = holds.flag_path(name), dumps(each)
            if self._written.get(name) != (content, files.stamp(path)) or not files.size(path):
                Flag(holds=map(vars, each)).save(path)
                with suppress(OSError):  # The escalation notices a missing flag, and reports it.
                    if files.stamp(path) is None:
                        files.touch(path)  # An empty file fits on a full disk, and holds the client too.
                self._written[name] = (content, files.stamp(path))
        for name in set(holds.flag_names()) - wanted.keys() if may_release else ():
            with suppress(OSError):
                files.remove(holds.flag_path(name))
            self._written.pop(name, None)
