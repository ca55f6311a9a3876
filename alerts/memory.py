"""What the person has been told, so that a new keeper does not say it again. And where sessions have run."""

import msgspec
from msgspec import Struct

from ..config import paths
from ..model.documents import read_document
from ..state import files
from ..state.log import log
from ..state.stored import Stored

VERSION = 1


class Told(Struct, omit_defaults=True):
    kind: str
    since: float
    rung_at: float = 0.0  # Or when it was decided that it need not ring.
    watched_at: float = 0.0  # It came in the pane that was being looked at, whose last key was then.
    is_seen: bool = False
    closed_at: float = 0.0


class Memory(Struct):
    v: int = VERSION
    told: dict[str, Told] = {}  # By a need's key.
    servers: list[str] = []  # The sockets of tmux.
    profiles: list[str] = []


def _path() -> str:
    return f"{paths.state_dir()}/alerts.json"


def memory_stamp() -> files.Stamp | None:
    return files.stamp(_path())


def recall() -> Memory:
    return read_document(_path(), Memory, VERSION, "alerts", "will be begun anew") or Memory()


def remember(memory: Memory) -> None:
    try:
        files.replace(_path(), msgspec.json.encode(memory))
    except (OSError, UnicodeError) as error:
        log("alerts", str(error))


class _Jump(Stored):
    key: str = ""


def _jump_path() -> str:
    return f"{paths.cache_dir()}/jump.json"


def jump_stamp() -> files.Stamp | None:
    return files.stamp(_jump_path())


def last_jump() -> str:
    """The key of the need that it went to."""
    return (_Jump.load(_jump_path()) or _Jump()).key


def note_jump(key: str) -> None:
    _Jump(key=key).save(_jump_path())
