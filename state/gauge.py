"""The budget that a session's pill shows, or its hold."""

from .stored import Stored


class Gauge(Stored):
    budget_id: str = ""  # Empty for a pause alone.
    title: str = ""
    used: float = 0.0
    amount: float = 1.0
    is_share: bool = False  # Percent of a plan's limit, and not dollars.
    reason: str = ""  # Why the session is held.
    release: str = ""  # The command that ends the hold. Empty while there is no hold.
    typed: str = ""  # What ends the hold from the client's own prompt. Empty without the link.
    held_at: float = 0.0
    is_queued: bool = False  # A request waits until others, which the budget must pay for too, have ended.
    passes: bool = False  # The session should be held, but runs no gate.
    obstacle: str = ""  # Why its budget cannot be enforced, whether that is spent or not.
    is_damaged: bool = False  # The file of rules is damaged, and the last good rules apply.

    @property
    def way_on(self) -> str:
        return f"To go on, type {self.typed}" if self.typed else f"To go on, run in a shell: {self.release}"

    @property
    def is_held(self) -> bool:
        return bool(self.release) and not self.passes


def budget_percent(used: float, amount: float) -> float:
    """Rounded, so that a sum of floats that should be the whole amount is 100."""
    return round(used * 100 / amount, 7)


def budget_tone(percent: float) -> str:
    return "danger" if percent >= 90 else "warning" if percent >= 60 else "plain"
