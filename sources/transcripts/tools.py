"""What a tool was given, and how its call ended."""

import msgspec
from msgspec import Struct

from ...state.codec import string
from .rows import Block, Row, shaped

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
KEPT_CHARACTERS = 4097  # One more than redaction looks at, so that it knows when a text was cut.


class Given(Struct, gc=False):
    command: object = None
    file_path: object = None
    notebook_path: object = None
    pattern: object = None
    url: object = None
    query: object = None
    skill: object = None
    description: object = None
    summary: object = None
    subject: object = None
    message: object = None
    path: object = None
    to: object = None
    task_id: object = None


_given = msgspec.json.Decoder(Given)


def given_to(block: Block) -> Given:
    return shaped(block.input, _given)


def subject_of(given: Given) -> str:
    """The command, path, pattern or task."""
    subject = (
        given.command or given.file_path or given.notebook_path or given.pattern or given.url or given.query
    )
    subject = subject or given.skill or given.description or given.summary or given.subject or given.message
    return string(subject or given.path)[:KEPT_CHARACTERS]


def failure_of(row: Row, text: str) -> str:
    """Of a result that is an error: stopped, denied or failed."""
    if row.tool_call_ended or row.tool_denial_kind == "interrupted":
        return "stopped"
    return (
        "denied" if row.tool_denial_kind or text.startswith("The user doesn't want to proceed") else "failed"
    )
