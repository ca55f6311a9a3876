"""Whether what an earlier version stored has been cleaned by today's rules for secrets."""

from ..config import paths
from . import files

MARK = "cleaned"


def is_due() -> bool:
    return not files.stamp(f"{paths.state_dir()}/{MARK}") and bool(files.stamp(paths.state_dir()))


def note_done() -> None:
    files.touch(f"{paths.state_dir()}/{MARK}")
