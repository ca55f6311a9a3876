"""Tells what a row from the user's side is, and takes the client's wrapping off its text."""

import re
import textwrap

from ....hooks.events import without_notes
from ...records import TaskEnd
from .rows import Row, between

INTERRUPTED = "[Request interrupted by user"
NOTIFICATION = "<task-notification>"
_SUMMARY = "This session is being continued from a previous conversation"  # Client 1.0 has no other mark.
_NOTES = (
    *("<local-command-", "<command-name>", "<bash-stdout>", "<bash-stderr>", "[Workflow harness — user"),
    *("<session-start-hook>", "<user-prompt-submit-hook>", "<post-tool-use-hook>", "<system-notification>"),
    "<system-reminder>",
)
_OUTCOMES = {"completed": "done", "failed": "failed", "killed": "stopped", "stopped": "stopped"}


def kind_of_input(row: Row, text: str) -> str:
    """An `Input`'s kind, or `interrupt`."""
    origin = row.origin and row.origin.kind
    if row.origin and row.origin.is_person:
        return "person"
    if origin == "task-notification" or text.startswith(NOTIFICATION):
        return "return"
    if text.startswith(INTERRUPTED):
        return "interrupt"
    if row.is_compact_summary or (text.startswith(_SUMMARY) and not row.parent_uuid):
        return "summary"
    if origin or "<teammate-message " in text[:200]:
        return "message"
    words = without_notes(text)
    is_note = row.is_meta or words.startswith(_NOTES) or (text and not words)
    return "note" if is_note else "person"


def as_typed(text: str) -> str:
    """What the user, the parent or the script said."""
    text = without_notes(text) or text
    if text.startswith(("<command-message>", "<command-name>")):
        return f"{between(text, 'command-name')} {between(text, 'command-args')}".strip()
    if text.startswith("<bash-input>"):
        return f"!{between(text, 'bash-input')}"
    if text.startswith("[Workflow harness"):
        return textwrap.dedent(text.partition("\n")[2])
    if text.startswith("<fork-boilerplate>"):
        return text.partition("</fork-boilerplate>")[2].strip().removeprefix("Your directive: ")
    if "<teammate-message " in text[:200]:
        messages = re.findall(r"(?s)<teammate-message[^>]*>\n?(.*?)\n?</teammate-message>", text)
        return "\n\n".join(messages) or text
    return text


def task_end(notification: str, at: float) -> TaskEnd | None:
    head = between(notification, "task-notification").partition("<result>")[0]
    if not (status := _OUTCOMES.get(between(head, "status"))):
        return None
    code = re.search(r"exit code (-?\d{1,4})\)?$", between(head, "summary"))
    return TaskEnd(at, between(head, "task-id"), status, code and int(code[1]), between(head, "output-file"))
