"""What Claude Code gives the hook that answers `/cockpit`, and what it takes back."""

from ..state.codec import Json, string
from ..state.stdin import read_payload


def read_command() -> tuple[list[str], str]:
    """The words after `/cockpit`, and the session's id."""
    payload = read_payload(1 << 20, 3)
    return string(payload.get("command_args")).lower().split(), string(payload.get("session_id"))


def blocking(reason: str) -> Json:
    """Shows the reason in place of the prompt, so that no model is called."""
    quietly = {"hookEventName": "UserPromptExpansion", "suppressOriginalPrompt": True}
    return {"decision": "block", "reason": reason, "hookSpecificOutput": quietly}
