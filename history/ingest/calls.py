"""What the history keeps of a text or a tool call, whether a transcript or a journal tells of it."""

import re

from ...clients.records import ToolKind
from ...cost.request import key_of
from ...text.clean import paragraphs
from ..index.records import PASSAGE_CHARACTERS, Kind

# A tool call of any other kind is an event of the kind `other`.
EVENT_KINDS: dict[ToolKind, Kind] = {kind: kind for kind in ("read", "edit", "command", "web")}
EVENT_KINDS["search"] = "read"
# Compiled on first use: most runs read a few rows, and need neither.
_HERE_DOCUMENT = r"""(?ms)((?<!<)<<-? *['"\\]?(\w+)[^\n]*)\n.*?(?:^\s*\2$|\Z)"""
_TELLS_OF_FAILURE = (
    r"(?i)error|fail|exception|fatal|panic|cannot|can't|not found|no such|denied|refused|invalid|time[d ]*out"
)


def call_key(session: str, call_id: str) -> int:
    """A fork copies a call under the same id. A gateway's short ids mean something only in their session."""
    return key_of(call_id) if len(call_id) >= 16 else key_of(session, call_id)


# The transcript and the journal tell of the same events, so both use these keys. They are stored.
def failure_key(call: int) -> int:
    return key_of("failure", call)


def agent_key(session: str, agent_id: str) -> int:
    return key_of(session, f"agent-{agent_id}.jsonl")


def without_content(command: str) -> str:
    """A command without the bodies of its here-documents."""
    return re.sub(_HERE_DOCUMENT, r"\1", command) if "<<" in command else command


def gist_of(error: str) -> str:
    """The first line, and only the output that tells of a failure: the rest can be a file's content."""
    first, *rest = error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").split("\n")
    if not first.startswith(("Exit code", "Error: Exit code")):
        return first
    lines = [line.strip() for line in rest[-200:] if line.strip()]
    telling = [line for line in lines if re.search(_TELLS_OF_FAILURE, line)][-2:]
    return " ".join([first, *(telling or [line for line in lines[-1:] if "=" not in line])])


def _row_in_words(row: re.Match[str]) -> str:
    return ": ".join(filter(None, (cell.strip(" `:-") and cell.strip(" `") for cell in row[1].split("|"))))


def as_passage(text: str) -> str:
    """Redacted, without blank lines and indentation. Bold and tables would part a secret from its name."""
    if "**" in text:
        text = re.sub(r"\*\*([^*\n]{1,200})\*\*", r"\1", text)
    if "|" in text:
        text = re.sub(r"(?m)^ *\|(.*)\| *\r?$", _row_in_words, text)
    return "\n".join(filter(None, map(str.strip, paragraphs(text, PASSAGE_CHARACTERS))))
