"""The two files from which the index can be made again.

The ledger has the figures of every request and event, and what was forgotten. The events' text is in a
file of its own, because that expires.
"""

import os
from collections.abc import Iterable, Iterator

from ...config import paths
from ...state import files
from ...state.log import log
from .records import Record, decode, encode


def folder() -> str:
    return f"{paths.state_dir()}/history"


def _write(path: str, flags: int, records: Iterable[Record]) -> None:
    with open(files.open_private(path, os.O_WRONLY | flags), "wb") as file:
        file.write(b"\n")  # Ends any line that a full disk or a kill left torn.
        file.writelines(encode(record) + b"\n" for record in records)
        file.flush()
        os.fsync(file.fileno())


class RecordFile:
    def __init__(self, name: str) -> None:
        self.name, self.path = name, f"{folder()}/{name}.jsonl"
        self.news: list[Record] = []  # The records that are not written yet.

    def position(self) -> tuple[int, int]:
        """The file's inode and size. Both are 0 while there is no file."""
        _, size, inode = files.stamp(self.path) or (0, 0, 0)
        return inode, size

    def append_news(self) -> None:
        if self.news:
            _write(self.path, os.O_APPEND, self.news)
            self.news = []

    def replace(self, records: Iterable[Record]) -> None:
        _write(draft := f"{self.path}.tmp", os.O_TRUNC, records)
        os.replace(draft, self.path)
        self.news = []

    def read(self, offset: int) -> Iterator[Record]:
        with open(self.path, "rb") as file:
            file.seek(offset)
            for line in filter(bytes.strip, file):
                try:
                    yield decode(line, self.path)
                except ValueError as error:
                    log("history", f"a line of {self.path} was skipped: {error}")
