"""Writes down, for each client that has the link, what it is to show and whether a rule covers it."""

from ..state import steps
from ..state.gauge import Gauge
from ..state.inbox import tell_of_rules
from ..state.steps import Link
from ..system.stamps import Written


class Notices:
    def __init__(self) -> None:
        self._written: dict[int, Written] = {}

    def set(self, gauges: dict[int, Gauge], ruled: set[int], revision: str) -> None:
        before, self._written = self._written, {}
        for pid in steps.linked_pids():
            gauge = gauges.get(pid)
            notice = (
                f"held, {gauge.reason.removeprefix('budget ')}. {gauge.way_on}"
                if gauge and gauge.is_held
                else ""
            )
            file = self._written[pid] = before.get(pid) or Written(steps.link_path(pid))
            if file.keep(Link(notice=notice, ruled_by=revision if pid in ruled else "")):
                tell_of_rules(pid)
