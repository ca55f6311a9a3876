"""What one check found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    status: Literal["ok", "warn", "fail"]  # Only "fail" means that something is broken.
    detail: str
    remedy: str | None = None
