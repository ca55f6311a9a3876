"""The figures of every request and event, and what was forgotten. The index can be made again from it."""

import os
from collections.abc import Iterable, Iterator

from ...config import paths
from ...state import files
from ...state.log import log
from .records import Record, decode, encode

Position = tuple[int, int]  # The file's inode, and its size.


def folder() -> str:
    return f"{paths.state_dir()}/history"


def ledger_path() -> str:
    return f"{folder()}/ledger.jsonl"


def position() -> Position:
    _, size, inode = files.stamp(ledger_path()) or (0, 0, 0)
    return inode, size


def _write(path: str, flags: int, records: Iterable[Record]) -> None:
    with open(files.open_private(path, os.O_WRONLY | flags), "wb") as file:
        file.write(b"\n")  # It ends any line that a full disk or a kill left torn.
        file.writelines(encode(record) + b"\n" for record in records)
        file.flush()
        os.fsync(file.fileno())


def append(records: list[Record]) -> None:
    if records:
        _write(ledger_path(), os.O_APPEND, records)


def replace(records: Iterable[Record]) -> None:
    """Only to be rid of what was forgotten, or to make a lost one again."""
    _write(draft := f"{ledger_path()}.tmp", os.O_TRUNC, records)
    os.replace(draft, ledger_path())


def read(offset: int) -> Iterator[Record]:
    with open(ledger_path(), "rb") as file:
        file.seek(offset)
        for line in filter(bytes.strip, file):
            try:
                yield decode(line, ledger_path())
            except ValueError as error:
                log("history", f"a line of {ledger_path()} was skipped: {error}")
