"""Sets the gate's flags to what the causes ask for."""

from collections import defaultdict
from contextlib import suppress

from ..state import files, holds
from ..state.codec import dumps
from ..state.holds import Flag, Hold
from .standings import Cause


class Flags:
    def __init__(self) -> None:
        self._written: dict[str, tuple[bytes, files.Stamp | None]] = {}

    def set(self, causes: list[Cause], may_release: bool) -> None:
        wanted = defaultdict[str, list[Hold]](list)
        for cause in causes:
            pids = [meter.known.pid for meter in cause.clients if meter.known.pid]
            for name in [holds.EVERYONE] if cause.is_everyones else map(holds.flag_name, pids):
                wanted[name].append(cause.hold)
        for name, each in wanted.items():
            path, content = holds.flag_path(name), dumps(each)
            if self._written.get(name) != (content, stamp := files.stamp(path)) or stamp is None:
                Flag(holds=map(vars, each)).save(path)
                with suppress(OSError):  # The stopper finds that there is no flag, and says so.
                    if files.stamp(path) is None:
                        files.touch(path)  # A full disk still has room for an empty file, and that holds too.
                self._written[name] = (content, files.stamp(path))
        for name in set(holds.flag_names()) - wanted.keys() if may_release else ():
            with suppress(OSError):
                files.remove(holds.flag_path(name))
            self._written.pop(name, None)
