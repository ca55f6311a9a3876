"""Decodes the JSON that clients write, as far as it can be decoded."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Raw

from ..state.codec import Json, items, string, table

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=10**11)] | None  # A row with any other count is broken.
_TRIES = 100
_LONE_SURROGATE = "[\ud800-\udfff]"
_ROW_START = rb'\{"(?:parentUuid|type|isSidechain|uuid|timestamp|id)":'


def parse_as(decoder: "msgspec.json.Decoder[T]", line: bytes) -> T | None:
    """None for a line that is no row. A blank one is a row of no type."""
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        pass
    import json  # Slow to import, and most transcripts have no such line.

    try:
        # The client can cut text in the middle of an emoji. `json` accepts half an emoji; msgspec does not.
        whole = json.loads(line.decode("utf-8-sig", "replace").strip() or "{}", strict=False)
        return decoder.decode(re.sub(_LONE_SURROGATE, "\ufffd", json.dumps(whole, ensure_ascii=False)))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _after_a_tear(decoder, line)


def _after_a_tear(decoder: "msgspec.json.Decoder[T]", line: bytes) -> T | None:
    """A whole row at the end of a line whose start was cut off by a crash."""
    starts = [found.start() for found in re.finditer(_ROW_START, line)]
    for start in filter(None, reversed(starts[-_TRIES:])):
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            if getattr(row := decoder.decode(memoryview(line)[start:]), "timestamp", None):
                return row
    return None


def time_of(stamp: datetime | None, otherwise: float) -> float:
    return stamp.timestamp() if stamp is not None and 1970 < stamp.year < 6000 else otherwise


def decoded(raw: Raw | bytes) -> Any:
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        import json  # It takes more, as `parse_as` says.

    try:
        return json.loads(bytes(raw).decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def fields_in(raw: Raw | bytes) -> Json:
    return table(decoded(raw))


def shaped(raw: Raw, decoder: "msgspec.json.Decoder[T]") -> T:
    """Only the fields that `decoder` names; all at their defaults if `raw` has another shape."""
    try:
        return decoder.decode(raw)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return decoder.decode(b"{}")


def text_in(content: object) -> str:
    """The text of a string, or of a list of blocks."""
    texts = (string(table(block).get("text")) for block in items(content))
    return string(content) or "\n".join(filter(None, texts))
