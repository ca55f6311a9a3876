"""Tells what a row from the user's side is, and takes the client's wrapping off its text."""

import re
import textwrap
from functools import lru_cache
from typing import TYPE_CHECKING

from ..sources.transcripts.lines import Ref
from ..sources.transcripts.rows import Row, between, row_at, text_of

if TYPE_CHECKING:
    from .records import Stretch

_LOCAL = ("<local-command-", "<command-name>", "<bash-stdout>", "<bash-stderr>", "<system-reminder>")
_TEAMMATE = re.compile(r"(?s)<teammate-message[^>]*>\n?(.*?)\n?</teammate-message>")


def opener_of(row: Row, text: str) -> str:
    """`person`, `return`, `message` or `interrupt`; empty for a row that starts and ends nothing."""
    origin = row.origin and row.origin.kind
    if origin == "human":
        return "person"
    if origin == "task-notification" or text.startswith("<task-notification>"):
        return "return"
    if text.startswith("[Request interrupted by user"):
        return "interrupt"
    if origin or "<teammate-message " in text[:200]:
        return "message"
    if row.is_meta or row.is_compact_summary or text.startswith((*_LOCAL, "[Workflow harness — user")):
        return ""
    return "person"


def as_typed(text: str) -> str:
    """What the person, the parent or the script said."""
    if text.startswith(("<command-message>", "<command-name>")):
        return f"{between(text, 'command-name')} {between(text, 'command-args')}".strip()
    if text.startswith("<bash-input>"):
        return f"!{between(text, 'bash-input')}"
    if text.startswith("[Workflow harness"):
        return textwrap.dedent(text.partition("\n")[2])
    if text.startswith("<fork-boilerplate>"):
        return text.partition("</fork-boilerplate>")[2].strip().removeprefix("Your directive: ")
    if "<teammate-message " in text[:200]:
        return "\n\n".join(_TEAMMATE.findall(text)) or text
    return text


@lru_cache(256)
def text_at(ref: Ref) -> str:
    return text_of(row_at(ref))[:200_000]


def full_prompt(stretch: "Stretch") -> str:
    return (stretch.prompt_ref and as_typed(text_at(stretch.prompt_ref))) or stretch.prompt
