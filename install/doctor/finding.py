"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warn", "fail"]  # Only "fail" means that something is broken.
    detail: str
    remedy: str | None = None
