"""The titles of clients before 2.1.43. A later session writes them into its own file, as `summary` rows."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from ....state import files
from ....state.codec import Json, string
from ....system.listing import entries_in
from ...decoding import fields_in

_SUMMARY = re.compile(rb'\{"type": ?"summary",[^\n]*')
_UUID = re.compile(rb'"uuid": ?"([^"]+)"')
_SIDECHAIN = re.compile(rb'"isSidechain": ?true')
_BLOCK_BYTES = 4 << 20


@lru_cache(4096)
def _summaries(path: str, _stamp: object) -> dict[bytes, str]:
    """The file's summaries, by the id of the last row that each summary covers."""
    rows: list[Json] = []
    with suppress(OSError), open(path, "rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            rows += map(fields_in, _SUMMARY.findall(block))
    return {string(row.get("leafUuid")).encode(errors="replace"): string(row.get("summary")) for row in rows}


@lru_cache(4)
def _in_folder(folder: str, _stamp: object) -> dict[bytes, str]:
    entries = (each for each in entries_in(folder) if not each.name.startswith("agent-"))
    paths = (each.path for each in entries if each.is_file())
    return {leaf: title for path in paths for leaf, title in _summaries(path, files.stamp(path)).items()}


def summary_title(path: str) -> str:
    """The title of the last row of the conversation that has one."""
    own, folder = _summaries(path, files.stamp(path)), os.path.dirname(path)
    titles, title = _in_folder(folder, files.stamp(folder)) | own, own.get(b"", "")
    with suppress(OSError), open(path, "rb") as file:
        for line in iter(lambda: file.readline(_BLOCK_BYTES), b"") if titles else ():
            if (found := _UUID.search(line)) and found[1] in titles and not _SIDECHAIN.search(line, 0, 200):
                title = titles[found[1]]
    return title
