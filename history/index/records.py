"""What the history is made of. The ledger and an export hold these, one on each line."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from xxhash import xxh3_64_intdigest

from ...config.errors import CockpitError

VERSION = 1
MAIN = "main"  # The agent type of a conversation.
FAST, US_ONLY, LONG = 1, 2, 4  # What changes a request's rates.
MAX_TOKENS, MAX_TIME = 2**40, 2**37
_ROWS_IN_A_RECORD = 2000
KEY_OFFSET = 2**63  # SQLite's integers have a sign.

Key = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]
Time = Annotated[float, Meta(ge=0, le=MAX_TIME)]
Usd = Annotated[float, Meta(ge=0, le=1e13)]
FIGURES = (
    "requests",
    "input",
    "output",
    "read",
    "write_5m",
    "write_1h",
    "searches",
    "missed_5m",
    "missed_1h",
)
# A rank is made of the first two, plus RANKS times a hash of the request's own id. Of copies, the one with
# the lowest remainder owns it.
AGENTS, COPY, RANKS = 1, 2, 4
# Its key, its time, its rank, the key that it replaces, and the FIGURES.
Request = tuple[
    Key,
    Annotated[int, Meta(ge=0, le=MAX_TIME)],
    Count,
    Key,
    Count,
    Count,
    Count,
    Count,
    Count,
    Count,
    Count,
    Count,
    Count,
]
ACTIONS: tuple[str, ...] = ("read", "edit", "command", "web", "other")
Kind = Literal["read", "edit", "command", "web", "other", "prompt", "answer", "agent", "failure", "wait"]
# Its key, time, kind, tool, agent type, text, seconds, for a failure the key of its call, and its actor.
Event = tuple[Key, Time, Kind, str, str, str, Time | None, Key | None, Count]


def key_of(one: object, other: object = "") -> int:
    return xxh3_64_intdigest(f"{one}\0{other}".encode("utf-8", "surrogatepass")) - KEY_OFFSET


def actor_of(agent_id: str) -> int:
    """What tells a session's agents apart. The conversation is 0."""
    return key_of(agent_id) % 2**31 if agent_id else 0


def in_parts(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """Each is few enough for one record."""
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_IN_A_RECORD)):
        yield some


class _Record(Struct, tag_field="type", omit_defaults=True):
    v: int


class Session(_Record, tag="session"):
    id: str
    project: str = ""
    profile: str = ""
    started_at: Time = 0
    last_at: Time = 0
    charged_usd: Usd | None = None  # The client's own total.
    began_usd: Usd | None = None  # What that began with, by the journal: a fork's, or one over a `/clear`.
    saved: list[tuple[Time, Usd]] = []  # Its total each time that it was left. A fork begins with one.
    parent: str = ""  # Of a fork.
    origin: str = ""  # The first session of its process.

    def merged(self, other: "Session") -> "Session":
        charges = [usd for usd in (self.charged_usd, other.charged_usd) if usd is not None]
        return Session(
            VERSION,
            self.id,
            self.project or other.project,
            self.profile or other.profile,
            min(self.started_at or other.started_at, other.started_at or self.started_at),
            max(self.last_at, other.last_at),
            max(charges, default=None),
            other.began_usd if self.began_usd is None else self.began_usd,
            sorted({*self.saved, *other.saved}),
            self.parent or other.parent,
            self.origin or other.origin,
        )


class Requests(_Record, tag="requests"):
    session: str
    agent: str
    branch: str
    model: str
    flags: Count
    rows: list[Request]


class Reset(_Record, tag="reset"):
    """The end of a 5-hour block, as the client reported it."""

    profile: str
    at: Time


class Forgetting(_Record, tag="forgetting"):
    """Of all that was before `until`. It names nothing: a scope is the key of a session or of a project."""

    until: Time
    scopes: list[Key] = []  # EVERYTHING is one too.
    keys: list[Key] = []  # Of its requests and events, which a fork may have copied.


class Events(_Record, tag="events"):
    """In the ledger, without their text."""

    session: str
    title: str
    rows: list[Event]


EVERYTHING = 0
Record = Session | Requests | Reset | Forgetting | Events
encode = msgspec.json.Encoder().encode


class _Versioned(Struct):
    v: int = VERSION


@cache
def _decoder() -> "msgspec.json.Decoder[Record]":
    """Slow to make, and most reports read no record."""
    return msgspec.json.Decoder(Record)


def decode(line: bytes, source: str) -> Record:
    """Raises ValueError for a line that is none of ours."""
    try:
        record = _decoder().decode(line)
        version = record.v
        if version == VERSION:
            return record
    except msgspec.ValidationError:
        if (version := msgspec.json.decode(line, type=_Versioned).v) <= VERSION:
            raise
    raise CockpitError(f"{source} has version {version}, from a newer agent-cockpit; upgrade this one")
