"""Reads one of our small JSON files."""

from typing import TypeVar

import msgspec

from ..state import files
from ..state.log import log

T = TypeVar("T")


def read_document(path: str, shape: type[T], source: str, fate: str) -> T | None:
    """None if it is missing or damaged. The log then has the `source`, and the `fate` of the file."""
    try:
        return msgspec.json.decode(files.read(path).decode("utf-8-sig"), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        log(source, f"{path} is damaged, and {fate}: {error}")
    except OSError:
        pass
    return None
