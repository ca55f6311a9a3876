"""What the guard has already done, so that a keeper that is started again neither forgets nor repeats it."""

import msgspec
from msgspec import Struct

from ..config import paths
from ..model.documents import read_document
from ..state import files, holds
from ..state.log import log
from ..state.slow import Gauge

VERSION = 1


class Outcome(Struct):
    name: str
    result: str  # stopped, held, already idle, still spending or no pane
    why: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.result}" + (f" ({self.why})" if self.why else "")


class Stop(Struct):
    """One client, from the moment that it is held until its release."""

    session: str
    pid: int
    since: float
    reason: str = ""
    release: str = ""
    served: list[str] = []  # The orders to kill that have had their key, or needed none.
    keyed_at: float = 0.0
    no_key: str = ""  # Why one that was due could not be sent.
    acted_at: float = 0.0
    at_work: list[str] = []  # The members that were, when it was held.
    requests: dict[str, int] = {}  # How many each of them had made by then.
    outcomes: list[Outcome] | None = None  # None until it has been checked.
    passes: bool = False  # It runs no gate, so nothing holds it.
    obstacle: str = ""  # Why, if that is known.
    resume_command: str = ""  # Once it was terminated.


class Memory(Struct):
    v: int = VERSION
    revision: str = ""  # Of the orders that all this follows from.
    warned: dict[str, int] = {}  # By budget and subject: the last level.
    limits: dict[str, tuple[float, float]] = {}  # By window and profile: percent, and when it resets.
    stops: dict[str, Stop] = {}  # By the client's process.
    gauges: dict[str, dict[str, str | float | bool]] = {}  # By session: what its pill shows.

    def gauge_of(self, session_id: str) -> Gauge | None:
        return Gauge(**self.gauges[session_id]) if session_id in self.gauges else None


def memory_path() -> str:
    return f"{paths.state_dir()}/guard.json"


def recall() -> Memory:
    return read_document(memory_path(), Memory, VERSION, "budget", "will be rebuilt") or Memory()


def stops_in_force() -> list[Stop]:
    """The memory outlasts the flags when they are taken away with no guard running."""
    return list(recall().stops.values()) if holds.flag_names() else []


class Keeping:
    def __init__(self) -> None:
        self.memory, self._saved = recall(), b""

    def save(self) -> bool:
        """Returns whether it is on disk."""
        data = msgspec.json.encode(self.memory)
        try:
            if data != self._saved:
                files.replace(memory_path(), data)
        except OSError as error:
            log("budget", error)
            return False
        self._saved = data
        return True
