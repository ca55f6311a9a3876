"""Writes and removes the gate's flags, so that they match the reasons to hold."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from ..state import files, holds
from ..state.holds import Flag, Hold
from ..state.steps import Step
from ..system.stamps import Written
from .hold_reason import HoldReason


class GateFlags(Struct):
    _written: dict[str, Written] = {}

    def set(self, reasons: list[HoldReason], steps: list[Step], may_release: bool) -> None:
        """`steps` are those that wait. One may be of a second terminal that has resumed a held session."""
        wanted = defaultdict[str, list[Hold]](list)
        for reason in reasons:
            pids = {counter.ref.key for counter in reason.clients if counter.ref.key}
            pids.update(step.pid for step in steps if reason.holds(step))
            for name in [holds.EVERYONE] if reason.holds_new_sessions else map(holds.flag_name, pids):
                wanted[name].append(reason.hold)
        for name, each in wanted.items():
            file = self._written.setdefault(name, Written(holds.flag_path(name)))
            if file.keep(Flag(holds=map(vars, each))) and files.stamp(file.path) is None:
                with suppress(OSError):  # The escalation notices a missing flag, and reports it.
                    files.touch(file.path)  # An empty file fits on a full disk, and holds the client too.
        for name in set(holds.flag_names()) - wanted.keys() if may_release else ():
            with suppress(OSError):
                files.remove(holds.flag_path(name))
            self._written.pop(name, None)
