"""Which Claude Code is installed, and so which events may be registered."""

import re
import shutil

from ..config.errors import CockpitError
from ..system import subprocesses

Version = tuple[int, ...]

OLDEST: Version = (2, 1, 287)
# The events that we use. Never PreCompact or PostCompact, which print into the conversation, nor
# WorktreeCreate or WorktreeRemove, which replace what the client does itself.
EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "StopFailure", "Interrupt"),
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("SubagentStart", "SubagentStop", "Notification", "Elicitation", "ElicitationResult"),
)
# Events that are newer than OLDEST. An event that the client does not know blocks its start.
_SINCE = {"Interrupt": (2, 1, 335)}
_TIMEOUT_S = 15


def spelled(version: Version) -> str:
    return ".".join(map(str, version))


def printed_by(program: str, flag: str) -> str:
    """What a program on PATH says of its version; empty if it is missing or does not answer."""
    path = shutil.which(program)
    try:
        return subprocesses.run([path, flag], "/", _TIMEOUT_S).out.decode(errors="replace") if path else ""
    except OSError:
        return ""


def installed_version() -> Version | None:
    found = re.search(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})", printed_by("claude", "--version"))
    return tuple(map(int, found.groups())) if found else None


def check_supported(version: Version | None) -> None:
    if version and version < OLDEST:
        raise CockpitError(
            f"Claude Code {spelled(version)} is too old; "
            f"update it to {spelled(OLDEST)} or later with `claude update`"
        )


def events_for(version: Version | None) -> list[str]:
    """When the version is unknown, the events that every supported version knows."""
    return [event for event in EVENTS if _SINCE.get(event, OLDEST) <= (version or OLDEST)]
