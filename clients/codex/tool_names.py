"""What each of Codex's tools does, by the name that its hooks use. Any other is of the kind `other`."""

from ..records import ToolKind

_TOOLS: dict[ToolKind, tuple[str, ...]] = {
    "command": ("Bash", "Move"),
    "read": ("view_image",),
    "edit": ("apply_patch",),
    "web": ("web_search",),
    "agent": ("spawn_agent",),
    "message": ("send_message", "followup_task", "send_input"),
    "question": ("request_user_input", "request_user_input_async"),
    "wait": ("wait_agent", "sleep"),
}
KINDS: dict[str, ToolKind] = {tool: kind for kind, tools in _TOOLS.items() for tool in tools}
