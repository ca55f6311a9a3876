"""Which Claude Code is installed, and so which events may be registered."""

import re
import shutil

from ..sources import programs

Version = tuple[int, ...]

OLDEST_USABLE: Version = (2, 1, 97)  # The first with `refreshInterval`.
OLDEST_TESTED: Version = (2, 1, 287)
# The events that we use, each with the version that it needs. An unknown name blocks the client's start.
# Never PreCompact or PostCompact, which print into the conversation, nor WorktreeCreate or
# WorktreeRemove, which replace the client's own.
EVENTS: dict[str, Version] = {
    "SessionStart": OLDEST_USABLE,
    "SessionEnd": OLDEST_USABLE,
    "UserPromptSubmit": OLDEST_USABLE,
    "Stop": OLDEST_USABLE,
    "StopFailure": OLDEST_USABLE,
    "Interrupt": (2, 1, 335),
    "PreToolUse": OLDEST_USABLE,
    "PermissionRequest": OLDEST_USABLE,
    "PostToolUse": OLDEST_USABLE,
    "PostToolUseFailure": OLDEST_USABLE,
    "PostToolBatch": (2, 1, 118),
    "SubagentStart": OLDEST_USABLE,
    "SubagentStop": OLDEST_USABLE,
    "Notification": OLDEST_USABLE,
    "Elicitation": OLDEST_USABLE,
    "ElicitationResult": OLDEST_USABLE,
}
_TIMEOUT_S = 15


def spelled(version: Version) -> str:
    return ".".join(map(str, version))


def printed_by(program: str, flag: str) -> str:
    """What a program on PATH says of its version; empty if it is missing or does not answer."""
    path = shutil.which(program)
    try:
        return programs.run([path, flag], "/", _TIMEOUT_S).out.decode(errors="replace") if path else ""
    except OSError:
        return ""


def installed_version() -> Version | None:
    found = re.search(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})", printed_by("claude", "--version"))
    return tuple(map(int, found.groups())) if found else None


def events_for(version: Version | None) -> list[str]:
    """With no client to ask, those that every tested version knows."""
    return [event for event, since in EVENTS.items() if since <= (version or OLDEST_TESTED)]
