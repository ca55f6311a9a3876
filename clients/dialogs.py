"""A dialog that a session waits at, and an answer to it, in words that fit every client.

Text is as it was written: see `text/verbatim.py` before it is shown.
"""

from typing import Literal

from msgspec import Struct

from ..state.codec import Json
from ..system.git.hunks import Hunk


class Question(Struct, frozen=True):
    text: str
    options: list[tuple[str, str]]  # Each one's label and description.
    takes_several: bool = False


class Dialog(Struct):
    id: str  # Of the tool call.
    kind: Literal["permission", "question", "plan"]
    tool: str
    subject: str  # In a line.
    given: Json  # The tool's whole input, in the client's own names.
    agent: str = ""  # Empty for the conversation.
    is_shown: bool = True  # False while the client may still decide by itself, or has asked through a lead.
    can_answer: bool = True
    # Together, these say all that a yes allows.
    text: str = ""  # The command or the plan.
    path: str = ""
    hunks: list[Hunk] = []
    details: dict[str, str] = {}
    questions: list[Question] = []
    reason: str = ""  # Why the client asks, which may be a warning.

    @property
    def target(self) -> str:
        """The whole text by which the client's own dialog names it."""
        return self.path or self.text or next(iter(self.details.values()), self.subject)


class Answer(Struct, frozen=True):
    allows: bool
    words: str = ""  # With a refusal: what to do instead.
    chosen: tuple[str, ...] = ()  # For each question.
