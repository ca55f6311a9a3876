"""One avoidable cause of cost."""

from typing import NamedTuple

from ..detail.records import Run


class Cause(NamedTuple):
    kind: str
    habit: str  # What it has in common with its like, as a heading. They are told as one.
    usd: float
    run: Run  # In which it began.
    what: str  # Redacted.
    advice: str
    is_estimated: bool = False
