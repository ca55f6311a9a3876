"""A transcript's rows, as far as we use them. What is large stays undecoded until it is asked for."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct, field

from ...state.codec import Json, items, string, table
from .lines import Ref

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=10**11)] | None  # A row with any other is a broken one.
_TRIES = 100
_NOTHING = Raw(b"")
_LONE_SURROGATE = "[\ud800-\udfff]"


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0
    ephemeral_5m_input_tokens: Count = 0


class ServerTools(Struct, gc=False):
    web_search_requests: Count = 0


class Usage(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = None
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerTools | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[Usage] | None" = None  # The steps of a reply that the server made in several.
    type: str | None = None  # Of a step.
    model: str | None = None  # Of a step that another model took.


class Block(Struct, gc=False):
    type: str = ""
    text: Raw = _NOTHING
    thinking: Raw = _NOTHING
    id: str | None = None
    name: str | None = None
    input: Raw = _NOTHING
    tool_use_id: str | None = None
    content: Raw = _NOTHING
    is_error: bool | None = False


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None
    usage: Usage | None = None


class Origin(Struct, gc=False):
    kind: str | None = None


class Attachment(Struct, gc=False):
    type: str | None = None
    prompt: Raw = _NOTHING
    origin: Origin | None = None
    sent: Message | None = None  # These two are of a compaction's call.
    came: Message | None = None


class Row(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    git_branch: str | None = None
    prompt_id: str | None = None
    request_id: str | None = None
    session_id: str | None = None
    first_session_id: str | None = field(default=None, name="session_id")  # Of the process that wrote it.
    team_name: str | None = None
    agent_name: str | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    origin: Origin | None = None
    content: Raw = _NOTHING
    tool_use_result: Raw = _NOTHING
    tool_denial_kind: str | None = None
    tool_call_ended: str | None = None
    is_meta: bool | None = False
    is_sidechain: bool | None = False
    is_compact_summary: bool | None = False
    is_api_error_message: bool | None = False
    compact_metadata: Raw = _NOTHING
    ai_title: str | None = None
    custom_title: str | None = None
    total_cost_usd: float | None = field(default=None, name="totalCostUSD")


class BilledMessage(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Usage | None = None


class BilledRow(Struct, gc=False, rename="camel"):
    """What a reply tells of money, in the client's order. Each further field slows the reading of a row."""

    is_sidechain: bool | None = False
    team_name: str | None = None
    agent_name: str | None = None
    message: BilledMessage | None = None
    request_id: str | None = None
    type: str = ""
    uuid: str | None = None
    timestamp: datetime | None = None
    is_api_error_message: bool | None = False
    first_session_id: str | None = field(default=None, name="session_id")
    session_id: str | None = None
    git_branch: str | None = None


ROW = msgspec.json.Decoder(Row, strict=False)


def parse_row(line: bytes) -> Row | None:
    """None for a line that is no row. A blank one is a row of no type."""
    return parse_as(ROW, line)


def parse_as(decoder: "msgspec.json.Decoder[T]", line: bytes) -> T | None:
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        pass
    import json  # Slow, and most readings meet no such line.

    try:
        # The client cuts text in the middle of an emoji. `json` takes half of one, and msgspec does not.
        whole = json.loads(line.decode("utf-8-sig", "replace").strip() or "{}", strict=False)
        return decoder.decode(re.sub(_LONE_SURROGATE, "\ufffd", json.dumps(whole, ensure_ascii=False)))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _after_a_tear(decoder, line)


def _after_a_tear(decoder: "msgspec.json.Decoder[T]", line: bytes) -> T | None:
    """A whole row at the end of a line whose start was cut off by a crash."""
    starts = [found.start() for found in re.finditer(rb'\{"(?:parentUuid|type|isSidechain|uuid)":', line)]
    for start in filter(None, reversed(starts[-_TRIES:])):
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            if getattr(row := decoder.decode(memoryview(line)[start:]), "timestamp", None):
                return row
    return None


def time_of(stamp: datetime | None, otherwise: float) -> float:
    return stamp.timestamp() if stamp and 1970 < stamp.year < 6000 else otherwise


def row_at(ref: Ref | None) -> Row:
    return (ref and parse_row(ref.read())) or Row()


def object_at(ref: Ref) -> Json:
    """The whole of a row, for the rare ones of which we want more than `Row` has."""
    return table(decoded(ref.read()))


def decoded(raw: Raw | bytes) -> Any:
    import json

    try:
        return json.loads(bytes(raw).decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def shaped(raw: Raw, decoder: "msgspec.json.Decoder[T]") -> T:
    """Only the fields that `decoder` names; all at their defaults if `raw` has another shape."""
    try:
        return decoder.decode(raw)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return decoder.decode(b"{}")


def blocks_of(row: Row) -> list[Block]:
    content = row.message and row.message.content
    return content if isinstance(content, list) else []


def text_in(content: object) -> str:
    """Of a string, or of a list of blocks."""
    texts = (string(table(block).get("text")) for block in items(content))
    return string(content) or "\n".join(filter(None, texts))


def text_of(row: Row) -> str:
    if row.attachment:
        return text_in(decoded(row.attachment.prompt))
    if row.message and isinstance(row.message.content, str):
        return row.message.content
    return "\n".join(string(decoded(block.text)) for block in blocks_of(row) if block.type == "text")


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
