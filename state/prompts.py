"""What the hooks said of each recent prompt, whether the user's or a background task's notification.

Hooks arrive out of order, twice or never. So each fact is the earliest or the latest stamp of its
kind, which no order changes, and the state is worked out from the stamps when it is asked for.
"""

from .journal import Event
from .stored import Stored

JITTER_S = 1.0  # How far the stamps of two hooks can be from the order of their events.
OUTCOMES = {"Stop": "done", "Interrupt": "interrupted", "StopFailure": "failed"}


class Prompt(Stored):
    first_at: float = 0.0  # Its first mention. A slash command has nothing more than that.
    typed_at: float = 0.0  # When the user first typed text under this id.
    retyped_at: float = 0.0  # When the user last did. That text may have been queued in mid-turn.
    returned_at: float = 0.0  # The first notification of a background task.
    active_at: float = 0.0  # The last sign that the conversation is at work on it.
    batch_at: float = 0.0  # The last end of a round of tools, which takes in what was queued.
    error: str = ""
    # The session's figures before this prompt, where known.
    usd: float | None = None
    tokens: float | None = None
    tokens_at: float = 0.0

    def __init__(self, **fields: object) -> None:
        self.ends: dict[str, float] = {}  # outcome: its last stamp
        super().__init__(**fields)

    def add(self, event: Event) -> None:
        kind, at = event.event, event.t
        if kind == "UserPromptSubmit" and event.returned:
            self.returned_at = min(self.returned_at or at, at)
        elif kind == "UserPromptSubmit":
            self.typed_at = min(self.typed_at or at, at)
            self.retyped_at = max(self.retyped_at, at)
        elif kind == "PostToolBatch":
            self.batch_at = max(self.batch_at, at)
        elif outcome := OUTCOMES.get(kind):
            self.ends[outcome] = max(self.ends.get(outcome, 0), at)
            if outcome == "failed":
                self.error = event.cause
        if kind in ("UserPromptSubmit", "PreToolUse"):
            self.active_at = max(self.active_at, at)

    @property
    def end(self) -> tuple[float, str] | None:
        """When and how the prompt ended. Later work undoes an end; a side call's later failure is ignored."""
        return min(
            [(at, how) for how, at in self.ends.items() if at > self.active_at - JITTER_S], default=None
        )

    @property
    def left_text_queued(self) -> bool:
        """Whether the user typed text that this prompt never took in, which starts a prompt with no hook."""
        opened_at = min(self.typed_at, self.returned_at or self.typed_at)
        return self.retyped_at > max(opened_at + JITTER_S / 4, self.batch_at)
