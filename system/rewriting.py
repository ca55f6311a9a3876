"""Takes text out of a file of JSON lines while other processes go on appending to it and reading it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec

from ..state import codec, files
from ..state.codec import Json
from ..text.secrets.words import HIDDEN

_WRITING_S = 1


def rewrite_lines(path: str, change: Callable[[Json], Json | None]) -> None:
    """Each line keeps its place and length, padded with spaces. A torn line, or None, is blanked."""
    with suppress(FileNotFoundError), open(path, "rb") as reader, open(path, "r+b", buffering=0) as writer:
        before, offset = os.fstat(reader.fileno()), 0
        for whole in reader:
            line = whole.rstrip(b"\n")
            is_arriving = line == whole and abs(time.time() - files.modified_at(path)) < _WRITING_S
            if not is_arriving and line.strip() and (new := _changed(line, change)) is not None:
                os.pwrite(writer.fileno(), new.ljust(len(line)), offset)
            offset += len(whole)
        os.fsync(writer.fileno())
        if files.size(path) == before.st_size:  # A journal's time is that of its session's last event.
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def _changed(line: bytes, change: Callable[[Json], Json | None]) -> bytes | None:
    try:
        fields = codec.loads(line)
    except ValueError:
        return b""
    if (new := change(fields)) is None:
        return b""
    if new == fields:
        return None
    data = codec.dumps(new) if line.isascii() else msgspec.json.encode(new)
    # The placeholder can be longer than the secret that it hides. Redaction also accepts a star as one.
    return data if len(data) <= len(line) else data.replace(HIDDEN.encode(), b"*")
