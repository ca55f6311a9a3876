"""Reads and writes our small JSON files, and leaves alone those of a later version."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from ..config.errors import CockpitError
from ..state import files
from ..state.log import log

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    v: int = 0


def is_newer(text: str | bytes, version: int) -> bool:
    """Call this before decoding: a newer format may fail to decode, or may mean something else."""
    return msgspec.json.decode(text, type=_Versioned).v > version


class NewerError(CockpitError):
    pass


class DamagedError(CockpitError):
    pass


def _decoded(data: bytes, shape: type[T]) -> T:
    return msgspec.json.decode(data.decode("utf-8-sig"), type=shape)


def decode_document(
    path: str, shape: type[T], version: int, decode: Callable[[bytes, type[Any]], Any] = _decoded
) -> T:
    """Raises NewerError, DamagedError or OSError."""
    try:
        if decode(data := files.read(path), _Versioned).v > version:
            raise NewerError(f"{path} was written by a newer agent-cockpit; upgrade this one")
        return decode(data, shape)
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"{path} is damaged ({error})") from error


def read_document(path: str, shape: type[T], version: int, source: str, fate: str) -> T | None:
    """None if the file is missing, damaged or newer. For the log, `fate` says what follows from damage."""
    try:
        with suppress(OSError):
            return decode_document(path, shape, version)
    except NewerError:
        log(source, f"{path} was written by a newer agent-cockpit, and is not read")
    except DamagedError as error:
        log(source, f"{path} is damaged, and {fate}: {error.__cause__}")


def write_document(path: str, document: msgspec.Struct, version: int) -> None:
    """For data that cannot be rebuilt. Raises rather than replace the file of a newer version."""
    with suppress(OSError, DamagedError):
        decode_document(path, _Versioned, version)
    files.replace(path, msgspec.json.encode(document) + b"\n")
