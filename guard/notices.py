"""Writes down, for each client that has the link, what it is to show and whether a rule covers it."""

from ..state import files, steps
from ..state.gauge import Gauge
from ..state.inbox import tell_of_rules
from ..state.steps import Link


class Notices:
    def __init__(self) -> None:
        self._written: dict[int, tuple[str, str, files.Stamp | None]] = {}

    def set(self, gauges: dict[int, Gauge], ruled: set[int], revision: str) -> None:
        before, self._written = self._written, {}
        for pid in steps.linked_pids():
            gauge, path = gauges.get(pid), steps.link_path(pid)
            notice = (
                f"held, {gauge.reason.removeprefix('budget ')}. {gauge.way_on}"
                if gauge and gauge.is_held
                else ""
            )
            wanted = (notice, revision if pid in ruled else "")
            if before.get(pid) != (*wanted, files.stamp(path)):
                Link(notice=notice, ruled_by=wanted[1]).save(path)
                tell_of_rules(pid)
            self._written[pid] = (*wanted, files.stamp(path))
