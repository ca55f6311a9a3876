"""The alerts that were sent, so that a new keeper does not repeat them, and where sessions have run."""

import msgspec
from msgspec import Struct

from ..config import paths
from ..state import files
from ..state.log import log
from ..state.stored import Stored
from ..system.versioned_json import read_document

VERSION = 1


class Sent(Struct, omit_defaults=True):
    kind: str
    since: float
    rung_at: float = 0.0  # When the alert was sent, or found not to need sending.
    watched_at: float = 0.0  # If the user was looking at the alert's pane: the time of their last key.
    is_seen: bool = False
    closed_at: float = 0.0


class SentLog(Struct):
    v: int = VERSION
    told: dict[str, Sent] = {}  # By `AlertReason.key`.
    servers: list[str] = []  # The sockets of the tmux servers.
    profiles: list[str] = []


def _path() -> str:
    return f"{paths.state_dir()}/alerts.json"


def sent_log_stamp() -> files.Stamp | None:
    return files.stamp(_path())


def load_sent_log() -> SentLog:
    return read_document(_path(), SentLog, VERSION, "alerts", "will be begun anew") or SentLog()


def save_sent_log(sent_log: SentLog) -> None:
    try:
        files.replace(_path(), msgspec.json.encode(sent_log))
    except (OSError, UnicodeError) as error:
        log("alerts", str(error))


class _Jump(Stored):
    key: str = ""


def _jump_path() -> str:
    return f"{paths.cache_dir()}/jump.json"


def jump_stamp() -> files.Stamp | None:
    return files.stamp(_jump_path())


def last_jump() -> str:
    """The key of the alert that the last jump went to."""
    return (_Jump.load(_jump_path()) or _Jump()).key


def note_jump(key: str) -> None:
    _Jump(key=key).save(_jump_path())
