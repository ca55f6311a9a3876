"""What the guard has already done, so that a restarted keeper neither forgets nor repeats it."""

import msgspec
from msgspec import Struct

from ..config import paths
from ..state import files, holds
from ..state.gauge import Gauge
from ..state.log import log
from ..system.versioned_json import read_document

VERSION = 1


class Outcome(Struct):
    name: str
    result: str  # stopped, held, already idle, still spending or no pane
    why: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.result}" + (f" ({self.why})" if self.why else "")


class HeldClient(Struct):
    """One client, from the moment that it is held until its release."""

    session: str
    pid: int
    since: float
    reason: str = ""
    release: str = ""
    served: list[str] = []  # The ids of the rules whose C-c was sent, or was not needed.
    keyed_at: float = 0.0
    no_key: str = ""  # Why a C-c that was due could not be sent.
    acted_at: float = 0.0
    at_work: list[str] = []  # The members that were working when the hold began.
    requests: dict[str, int] = {}  # How many requests each member had made by then.
    outcomes: list[Outcome] | None = None  # None until the guard has looked at the effect of the hold.
    passes: bool = False  # The client runs no gate, so nothing holds it.
    obstacle: str = ""  # Why the gate cannot hold it, if that is known.
    resume_command: str = ""  # Set once the client was terminated, or its job was stopped.
    is_job: bool = False
    is_suspended: bool = False


class NextRequest(Struct):
    usd: float  # Its likely price.
    seen_at: float  # When it was last seen waiting.


class SavedState(Struct):
    v: int = VERSION
    revision: str = ""  # The revision of the rules that the guard has acted on.
    warned: dict[str, int] = {}  # By budget and subject: the percentage of the last warning.
    limits: dict[str, tuple[float, float]] = {}  # By window and profile: percent, and when it resets.
    # By the client's process id.
    held_clients: dict[str, HeldClient] = msgspec.field(default_factory=dict[str, HeldClient], name="stops")
    gauges: dict[str, dict[str, str | float | bool]] = {}  # By session: what its pill shows.
    next_requests: dict[str, NextRequest] = {}  # By session: the dearest request that waits.
    used: dict[str, float] = {}  # By periodic budget, for the city.
    past_spend: dict[str, tuple[float, list[str]]] = {}  # By budget: see PastSpend.

    def gauge_of(self, session_id: str) -> Gauge | None:
        return Gauge(**self.gauges[session_id]) if session_id in self.gauges else None


def state_path() -> str:
    return f"{paths.state_dir()}/guard.json"


def load_state() -> SavedState:
    return read_document(state_path(), SavedState, VERSION, "budget", "will be rebuilt") or SavedState()


def held_clients() -> list[HeldClient]:
    """Empty when no flag is set: flags can be removed while no guard runs to update the saved state."""
    return list(load_state().held_clients.values()) if holds.flag_names() else []


class StateFile:
    def __init__(self) -> None:
        self.saved, self._written = load_state(), b""

    def save(self) -> bool:
        """Returns whether the state is on disk."""
        data = msgspec.json.encode(self.saved)
        try:
            if data != self._written:
                files.replace(state_path(), data)
        except OSError as error:
            log("budget", error)
            return False
        self._written = data
        return True
