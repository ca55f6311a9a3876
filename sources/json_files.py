"""Reads a JSON file that another program writes, and may be writing just now."""

from ..state import codec, files

_MAX_BYTES = 32 << 20


def read_object(path: str) -> codec.Json | None:
    """None if it is missing, cut off, or anything but an object."""
    stamp = files.stamp(path)
    if stamp is None or not 0 < stamp[1] <= _MAX_BYTES:
        return None
    try:
        return codec.loads(files.read(path))
    except (OSError, ValueError):
        return None
