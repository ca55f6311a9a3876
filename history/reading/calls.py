"""What the history keeps of a tool's call, whether a transcript or a journal tells of it."""

import re

from ...sources.transcripts.tools import EDIT_TOOLS
from ..index.records import Kind, key_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("Read", "Grep", "Glob", "LS", "NotebookRead"), "read"),
    **dict.fromkeys(EDIT_TOOLS, "edit"),
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
}
# Compiled on first use: most runs read a few rows, and need neither.
_HERE_DOCUMENT = r"""(?ms)((?<!<)<<-? *['"\\]?(\w+)[^\n]*)\n.*?(?:^\s*\2$|\Z)"""
_TELLS_OF_FAILURE = (
    r"(?i)error|fail|exception|fatal|panic|cannot|can't|not found|no such|denied|refused|invalid|time[d ]*out"
)


def call_key(session: str, call_id: str) -> int:
    """A fork copies a call under the same id. A gateway's short ids mean something only in their session."""
    return key_of(call_id) if len(call_id) >= 16 else key_of(session, call_id)


def kind_of(tool: str) -> Kind:
    return _KINDS.get(tool, "other")


def without_content(command: str) -> str:
    """A command without the bodies of its here-documents."""
    return re.sub(_HERE_DOCUMENT, r"\1", command) if "<<" in command else command


def gist_of(error: str) -> str:
    """Its first line, and of the output only what tells of a failure: the rest can be a file's content."""
    first, *rest = error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>").split("\n")
    if not first.startswith(("Exit code", "Error: Exit code")):
        return first
    lines = [line.strip() for line in rest[-200:] if line.strip()]
    telling = [line for line in lines if re.search(_TELLS_OF_FAILURE, line)][-2:]
    return " ".join([first, *(telling or [line for line in lines[-1:] if "=" not in line])])
