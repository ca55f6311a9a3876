"""Turns the token counts in a rollout into requests."""

from collections.abc import Iterable
from datetime import datetime
from math import floor

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ...config.prices import LONG_PROMPT_TOKENS
from ...cost.request import Request, RequestRows, Row, key_of, size_flags
from ..decoding import Count, time_of

_OWN_BITS = 2**48 - 1  # The rest of a key is the thread's. Keys that lie together are quicker to index.


class Usage(Struct, gc=False):
    input_tokens: Count  # With the next two.
    output_tokens: Count  # With the reasoning.
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0


class Spent(Struct, gc=False):
    usage: Usage
    model: str | None = None
    response_id: str | None = None


class SpentRow(Struct, gc=False, tag="token_usage_record"):
    timestamp: datetime | None
    payload: Spent


class Context(Struct, gc=False, omit_defaults=True):
    """What a request takes from the rows before it."""

    last_at: float = 0.0
    model: str = ""
    speed: int = 0
    branch: str | None = None


USAGE = msgspec.json.Decoder(Usage, strict=False)


class RequestMaker:
    def __init__(self, context: Context, thread: str = "", rank: int = 0) -> None:
        self._context, self._thread, self._rank = context, thread, rank
        self._first_key = key_of(thread) & ~_OWN_BITS

    def of_one(self, spent: Spent, stamp: datetime | None = None) -> list[Request]:
        """At the context's time, which is that of `stamp` if it has one. Empty if it has no tokens."""
        at, made = self._context.last_at, list[Request]()
        for each in self.of_rows([SpentRow(stamp, spent)]):
            [row] = each.rows
            key, figures, prompt = row[0], row[4:], spent.usage.input_tokens or 0
            made.append(Request(key, at, self._rank, 0, figures, each.model, each.flags, prompt, each.branch))
        return made

    def of_rows(self, rows: Iterable[SpentRow]) -> list[RequestRows]:
        """Every request of the whole history passes through this loop, so it makes few calls."""
        context, thread, rank, first_key = self._context, self._thread, self._rank, self._first_key
        at, speed, model, their_flags = context.last_at, context.speed, "", None
        made: list[RequestRows] = []
        alike: list[Row] = []
        for row in rows:
            at, spent = (own_at := time_of(row.timestamp, 0)) or at, row.payload
            if (named := spent.model or context.model) != model:
                model, their_flags, context.model = named, None, context.model or named
            usage = spent.usage
            prompt, output = usage.input_tokens or 0, usage.output_tokens or 0
            if not (prompt or output):
                continue
            read, written = usage.cached_input_tokens or 0, usage.cache_write_input_tokens or 0
            if (fresh := prompt - read - written) < 0:
                fresh, read, written = 0, min(read, prompt), max(0, prompt - read)
            flags = speed + size_flags(model, prompt) if prompt > LONG_PROMPT_TOKENS else speed
            if flags != their_flags:
                made.append(RequestRows(model, their_flags := flags, context.branch, alike := []))
            # A time that is taken from an earlier row depends on which rows were skipped.
            seed = floor((own_at or (0 if spent.response_id else at)) * 1000)
            own = xxh3_64_intdigest(f"{thread} {spent.response_id}".encode(), seed) & _OWN_BITS
            alike.append((first_key + own, floor(at), rank, 0, 1, fresh, output, read, written, 0, 0, 0, 0))
        context.last_at = at
        return made
