"""Reads the rows out of a damaged index, page by page. SQLite itself reads none once its first page is hit.

The layout is that of https://www.sqlite.org/fileformat.html, sections 1.6 and 2.1.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ...state import files
from .database import PAGE_BYTES

_TABLE_LEAF, _SMALLEST_PAGE = 13, 512
_COLUMNS = 12  # More than a table with text has.
_NUMBER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # By serial type. Higher types are blobs and texts.
_FLOAT = 7


def _varint(page: bytes, at: int) -> tuple[int, int]:
    """The number, and the position after it."""
    value = 0
    while page[at] & 0x80:
        value, at = value << 7 | page[at] & 0x7F, at + 1
    return value << 7 | page[at], at + 1


def _row(page: bytes, cell: int) -> Iterator[int | str | None]:
    _, start = _varint(page, _varint(page, cell)[1])  # Past its size and its row id.
    header_size, at = _varint(page, start)
    body = end = start + header_size
    while at < body:
        kind, at = _varint(page, at)
        data = page[end : (end := end + (_NUMBER_BYTES[kind] if kind < 12 else (kind - 12) // 2))]
        if 0 < kind < _FLOAT:
            yield int.from_bytes(data, signed=True)
        else:
            yield data.decode() if kind > 12 and kind % 2 else None


def rows_in(path: str) -> Iterator[list[int | str | None]]:
    """The rows of all tables, with only their whole numbers and texts. Some rows can be nonsense."""
    with open(path, "rb") as file:
        for start in range(0, files.size(path), _SMALLEST_PAGE):  # The page size is in the first page too.
            head = os.pread(file.fileno(), 8, start)
            end_of_pointers, first_cell = 8 + 2 * int.from_bytes(head[3:5]), int.from_bytes(head[5:7])
            if head[0] == _TABLE_LEAF and end_of_pointers <= first_cell <= PAGE_BYTES:
                page = os.pread(file.fileno(), PAGE_BYTES, start)
                for pointer in range(8, end_of_pointers, 2):
                    with suppress(IndexError, UnicodeDecodeError):
                        yield list(islice(_row(page, int.from_bytes(page[pointer : pointer + 2])), _COLUMNS))
