"""Reads a JSON file that may be half written, and encodes our own documents that hold paths."""

import json
from typing import TypeVar

import msgspec

from ..state import codec, files

_MAX_BYTES = 32 << 20
T = TypeVar("T")


def read_object(path: str) -> codec.Json | None:
    """None if the file is missing, cut off, or anything but an object."""
    stamp = files.stamp(path)
    if stamp is None or not 0 < stamp[1] <= _MAX_BYTES:
        return None
    try:
        return codec.loads(files.read(path))
    except (OSError, ValueError):
        return None


def encode_with_paths(value: msgspec.Struct) -> bytes:
    """By the standard library: a file's name need not be UTF-8, which msgspec refuses."""
    return json.dumps(msgspec.to_builtins(value)).encode()


def decode_with_paths(data: bytes, shape: type[T]) -> T:
    """Raises ValueError."""
    return msgspec.convert(json.loads(data), shape)
