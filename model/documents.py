"""Reads and writes our small JSON files, and leaves alone those of a later version."""

from contextlib import suppress
from typing import TypeVar

import msgspec

from ..config.errors import CockpitError
from ..state import files
from ..state.log import log

T = TypeVar("T")
_DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Versioned(msgspec.Struct):
    v: int = 0


def is_newer(text: str | bytes, version: int) -> bool:
    """Asked first: a later shape may not decode, or may decode and mean something else."""
    return msgspec.json.decode(text, type=_Versioned).v > version


def read_document(path: str, shape: type[T], version: int, source: str, fate: str) -> T | None:
    """None if it is missing, damaged or newer. The log then has the `source`, and the `fate` of the file."""
    try:
        text = files.read(path).decode("utf-8-sig")
        if not is_newer(text, version):
            return msgspec.json.decode(text, type=shape)
        log(source, f"{path} was written by a newer agent-cockpit, and is not read")
    except _DAMAGE as error:
        log(source, f"{path} is damaged, and {fate}: {error}")
    except OSError:
        pass
    return None


def write_document(path: str, document: msgspec.Struct, version: int) -> None:
    """For what cannot be rebuilt: it does not replace the file of a later version."""
    with suppress(OSError, *_DAMAGE):
        if is_newer(files.read(path).decode("utf-8-sig"), version):
            raise CockpitError(f"{path} was written by a newer agent-cockpit; upgrade this one")
    files.replace(path, msgspec.json.encode(document) + b"\n")
