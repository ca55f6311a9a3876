"""What each of Claude Code's tools does. Any tool that is not here is of the kind `other`."""

from ..records import ToolKind

_TOOLS: dict[ToolKind, tuple[str, ...]] = {
    "command": ("Bash", "PowerShell"),
    "read": ("Read", "NotebookRead"),
    "search": ("Grep", "Glob", "LS"),
    "edit": ("Edit", "Write", "MultiEdit", "NotebookEdit"),
    "web": ("WebFetch", "WebSearch"),
    "agent": ("Agent", "Task", "Workflow"),
    "message": ("SendMessage",),
    "question": ("AskUserQuestion",),
    "plan": ("ExitPlanMode",),
    "wait": ("Monitor", "TaskOutput"),
    "result": ("StructuredOutput",),
}
KINDS: dict[str, ToolKind] = {tool: kind for kind, tools in _TOOLS.items() for tool in tools}
PATTERNS: dict[str, ToolKind] = {
    "Task*": "agent",
    "Team*": "agent",
    "*PlanMode": "agent",
    "*McpResource*": "web",
}
