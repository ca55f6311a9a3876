"""The files of a project that is in no repository."""

import os
from itertools import islice

MAX_FILES = 20_000
_SKIPPED = {".git", "node_modules", "dist", "build", "target", "__pycache__", ".venv", "venv", ".cache"}


def files_under(root: str) -> list[str]:
    found: list[str] = []
    for folder, folders, names in islice(os.walk(root), MAX_FILES):
        folders[:] = sorted(set(folders) - _SKIPPED)
        found += [os.path.relpath(f"{folder}/{name}", root) for name in names]
        if len(found) >= MAX_FILES:
            break
    return found[:MAX_FILES]
