"""A transcript's rows, as far as we use them. What is large stays undecoded until it is asked for."""

from datetime import datetime
from typing import ClassVar

import msgspec
from msgspec import Raw, Struct, field

from ....state.codec import string
from ....system.jsonl import LineRef
from ...decoding import Count, decoded, parse_as, text_in

_OUR_PLUGIN = "cockpit"
_NOTHING = Raw(b"")


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0
    ephemeral_5m_input_tokens: Count = 0


class ServerTools(Struct, gc=False):
    web_search_requests: Count = 0


class Usage(Struct, gc=False):
    """The `repr` of a usage is part of an answer's stored key, so these fields must not change."""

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


class Origin(Struct, gc=False, rename="camel"):
    kind: str | None = None
    name: Raw = _NOTHING  # Of a plugin.
    as_user: bool | None = False

    @property
    def is_person(self) -> bool:
        """The person typed the text, or sent it through our plugin."""
        is_ours = self.kind == "plugin" and decoded(self.name) == _OUR_PLUGIN
        return self.kind == "human" or (is_ours and bool(self.as_user))


class Attachment(Struct, gc=False):
    type: str | None = None
    prompt: Raw = _NOTHING
    origin: Origin | None = None
    sent: Message | None = None  # These two are the request that made a compaction, and its reply.
    came: Message | None = None


class Row(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    version: str | None = None
    timestamp: datetime | None = None
    cwd: str | None = None
    git_branch: str | None = None
    prompt_id: str | None = None
    request_id: str | None = None
    session_id: str | None = None
    first_session_id: str | None = field(default=None, name="session_id")  # Of the writing process.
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
    prevent_continuation: bool | None = False
    compact_metadata: Raw = _NOTHING
    quota_limits: Raw = _NOTHING
    data: Raw = _NOTHING  # Of a progress row.
    parent_tool_use_id: str | None = field(default=None, name="parentToolUseID")
    ai_title: str | None = None
    custom_title: str | None = None
    continued_in_session_id: str | None = None
    total_cost_usd: float | None = field(default=None, name="totalCostUSD")


class BilledMessage(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Usage | None = None


class BilledRow(Struct, gc=False, rename="camel"):
    """What a reply tells of money, in the client's order. Each further field slows the reading of a row."""

    cwd: ClassVar[None] = None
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


ROW, BILLED_ROW = msgspec.json.Decoder(Row, strict=False), msgspec.json.Decoder(BilledRow, strict=False)


def row_at(ref: LineRef | None) -> Row:
    return (ref and parse_as(ROW, ref.read())) or Row()


def blocks_of(row: Row) -> list[Block]:
    content = row.message and row.message.content
    return content if isinstance(content, list) else []


def text_of(row: Row) -> str:
    if row.attachment:
        return text_in(decoded(row.attachment.prompt))
    if row.message and isinstance(row.message.content, str):
        return row.message.content
    texts = [string(decoded(block.text)) for block in blocks_of(row) if block.type == "text"]
    # An editor's notes are blocks of their own, beside the person's words or image.
    words = [text for text in texts if not text.lstrip().startswith(("<ide_", "<system-reminder>"))]
    is_all_notes = len(texts) - len(words) == len(blocks_of(row))
    return "\n".join(texts if is_all_notes or row.type != "user" else words)


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
