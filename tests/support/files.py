from contextlib import suppress
from pathlib import Path

from agent_cockpit.config import paths


def holding(text):
    """The files of ours that have this text."""
    found = []
    for folder in (paths.state_dir(), paths.cache_dir()):
        for path in filter(
            Path.is_file, Path(folder).rglob("*")
        ):  # Reading the keeper's pipe would never end.
            with suppress(FileNotFoundError):
                found += [str(path.relative_to(folder))] * (text.encode() in path.read_bytes())
    return found
