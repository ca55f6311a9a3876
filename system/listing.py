"""Lists folders that may be missing."""

import os


def entries_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        # A name that is not text cannot be stored, and no client writes one.
        return [entry for entry in os.scandir(folder) if entry.name.isprintable()]
    except (OSError, ValueError):
        return []


def names_in(folder: str) -> list[str]:
    return sorted(entry.name for entry in entries_in(folder))


def stamp_of(entry: os.DirEntry[str]) -> tuple[str, int, float]:
    """A text that changes with the file, its size, and when it was written."""
    try:
        status = entry.stat()
    except OSError:
        return "", 0, 0.0
    return f"{status.st_ctime_ns} {status.st_size}", status.st_size, status.st_mtime
