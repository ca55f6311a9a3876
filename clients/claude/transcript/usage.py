"""Turns the `usage` of replies into requests."""

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from ....config.prices import LONG_PROMPT_TOKENS
from ....cost.request import FAST, KEY_OFFSET, US_ONLY, Request, key_of, size_flags
from ....state.codec import Json
from .rows import Usage


class Stream(Struct, omit_defaults=True, gc=False):
    """What a file's requests need to know of the earlier requests. It is stored with the cursor."""

    last_at: float = 0.0
    called_model: str = ""  # Of a compaction, whose reply does not name it.
    has_own_title: bool = False
    in_parents_copy: bool = False  # A fork begins with the reply that started it.
    # Of the last reply.
    key: int = 0
    streaming: int = 0  # The key of its id, while it has not ended.
    cached: int = 0
    prompt: int = 0
    missed: int = 0

    def request(self, reply_id: str, usage: Usage, model: str, at: float, has_ended: bool) -> Request | None:
        """None for a reply with no usage, as in a fork's copy of the replies that a compaction kept."""
        request = request_of(usage, model, at, usage.inference_geo)
        _, given, output, read, write_5m, write_1h, _, _, _ = figures = request.figures
        if not (prompt := request.context_tokens) and not output:
            return None
        # A gateway may give every reply one id. The lines of one reply also share the size of their prompt.
        key = request.key = xxh3_64_intdigest(reply_id.encode(), prompt) - KEY_OFFSET
        if self.streaming or not has_ended:
            # A reply's prompt can grow while it streams, by what the server's own tools add.
            streaming = key_of(reply_id)
            request.replaces = self.key if self.streaming == streaming and self.key != key else 0
            self.streaming = 0 if has_ended else streaming
        if key != self.key and not request.replaces:
            # A prompt shrinks a little without the last turn's thinking, and by any amount in a rewind.
            has_all = prompt >= self.prompt or 2 * prompt > max(self.prompt, 4 * read)
            self.missed = self.cached - read if self.cached > read and has_all else 0
            self.cached, self.prompt = prompt - given, prompt
        self.key = key
        if missed := self.missed:
            missed_1h = missed if missed < write_1h else write_1h  # Quicker than `min`.
            missed_5m = missed - missed_1h if missed - missed_1h < write_5m else write_5m
            request.figures = figures[:7] + (missed_5m, missed_1h)  # noqa: RUF005 (quicker)
        return request


def request_of(usage: Usage, model: str, at: float, place: str | None) -> Request:
    """A request with no key yet. `place` is where the inference ran."""
    split, written = usage.cache_creation, usage.cache_creation_input_tokens
    hour = 0 if split is None else split.ephemeral_1h_input_tokens or 0
    if written is None:
        written = hour + ((split and split.ephemeral_5m_input_tokens) or 0)
    elif hour > written:  # The total decides: a fork's copy keeps a split of nothing.
        hour = written
    given, read = usage.input_tokens or 0, usage.cache_read_input_tokens or 0
    searches = (usage.server_tool_use and usage.server_tool_use.web_search_requests) or 0
    figures = (1, given, usage.output_tokens or 0, read, written - hour, hour, searches, 0, 0)
    prompt = given + read + written
    flags = (FAST if usage.speed == "fast" else 0) + (US_ONLY if place == "us" else 0)
    flags += size_flags(model, prompt) if prompt > LONG_PROMPT_TOKENS else 0  # Most need no call.
    return Request(0, at, 0, 0, figures, model, flags, prompt)


def reported_request(usage: Json, at: float) -> Request | None:
    """For the usage that the link reports, which has the split of its writes at the top."""
    try:
        known = msgspec.convert(usage | {"cache_creation": usage}, Usage)
    except msgspec.ValidationError:
        return None
    return request_of(known, known.model or "", at, known.inference_geo)


def steps_of(request: Request, usage: Usage) -> list[Request]:
    """The steps of a reply that the client charges separately, which are only an advisor's.

    The top level adds up the other steps, so this also sets the request's context to that of the last.
    """
    apart, index = list[Request](), 0
    for step in usage.iterations or ():
        own = request_of(step, step.model or "", request.at, usage.inference_geo)
        if step.type in ("message", "fallback_message"):
            request.context_tokens = own.context_tokens
        elif step.type == "advisor_message" and step.model:
            own.key, own.rank, own.branch = key_of(request.key, index), request.rank, request.branch
            own.figures, own.context_tokens = (0, *own.figures[1:]), 0
            apart.append(own)
        index += step.type != "message"
    return apart
