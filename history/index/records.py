"""What the history is made of. The ledger and an export hold these, one on each line."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...config.errors import CockpitError
from ...cost.request import key_of

VERSION = 1
MAIN = "main"  # The agent type of a conversation.
MAX_TOKENS, MAX_TIME = 2**40, 2**37
ROWS_IN_A_RECORD, PASSAGES_IN_A_RECORD = 2000, 25
PASSAGE_CHARACTERS = 100_000

Key = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Count = Annotated[int, Meta(ge=0, le=MAX_TOKENS)]
Time = Annotated[float, Meta(ge=0, le=MAX_TIME)]
Second = Annotated[int, Meta(ge=0, le=MAX_TIME)]
Usd = Annotated[float, Meta(ge=0, le=1e13)]
# A `cost.Request` as a row: its key, its time, its rank, the key that it replaces, and the FIGURES.
Request = tuple[Key, Second, Count, Key, Count, Count, Count, Count, Count, Count, Count, Count, Count]
ACTIONS: tuple[str, ...] = ("read", "edit", "command", "web", "other")
Kind = Literal["read", "edit", "command", "web", "other", "prompt", "answer", "agent", "failure", "wait"]
# Its key, time, kind, tool, agent type, text, seconds, for a failure the key of its call, and its actor.
Event = tuple[Key, Time, Kind, str, str, str, Time | None, Key | None, Count]
# A reply's text, or a prompt that is too long for its event: its key, time, kind, agent type, text,
# and for a reply the key of its request, by which a fork's copy is known to be forgotten.
Passage = tuple[Key, Time, Literal["prompt", "reply"], str, str, Key]
AMENDS, FAILED = 1, 2
# A call that may have made commits: its key, start, end, the requests that came before it within the second
# of its start, its flags, the hashes with a space between them, and the branch. A start of 0 is not known.
CommitCall = tuple[Key, Time, Time, list[Key], Count, Annotated[str, Meta(pattern="^[0-9a-f ]*$")], str]


def actor_of(agent_id: str) -> int:
    """What tells a session's agents apart. The conversation is 0."""
    return key_of(agent_id) % 2**31 if agent_id else 0


def in_parts(rows: Iterable[Any], most: int = ROWS_IN_A_RECORD) -> Iterator[list[Any]]:
    """Splits rows into parts that each fit one record."""
    remaining = iter(rows)
    while some := list(islice(remaining, most)):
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
    began_usd: Usd | None = None  # What the total began with after a fork or a `/clear`, by the journal.
    saved: list[tuple[Time, Usd]] = []  # The total at each exit. A fork inherits one.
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
    """Forgets all before `until`. It stores no names: a scope is the key of a session or of a project."""

    until: Time
    scopes: list[Key] = []  # EVERYTHING is also a scope.
    keys: list[Key] = []  # Of the forgotten requests and events, which a fork may have copied.


class Events(_Record, tag="events"):
    """The ledger holds events without their text."""

    session: str
    title: str
    rows: list[Event]


class Passages(_Record, tag="passages"):
    """They expire, so the ledger has none."""

    session: str
    rows: list[Passage]


class Commits(_Record, tag="commits"):
    session: str
    rows: list[CommitCall]


EVERYTHING = 0
OfSession = Requests | Events | Passages | Commits
Record = Session | Reset | Forgetting | OfSession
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
