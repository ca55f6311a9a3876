"""Turns a hook's payload into a journal event: a few short fields, and never a file's content."""

from ..config import paths
from ..state import files
from ..state.codec import Json, items, number, string, table
from ..state.journal import Event
from ..text.clean import printable, summary
from ..text.secrets.words import HIDDEN

# What the keeper may need of the session's environment. Nothing else of it is recorded.
ENVIRONMENT = (
    *("TMUX", "TMUX_PANE", "CLAUDE_PID", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"),
    *("CLAUDE_CODE_SESSION_ATTENDED", "TERM_PROGRAM", "SSH_TTY"),
    *("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "DISABLE_AUTO_COMPACT"),
    *("CLAUDE_CODE_DISABLE_1M_CONTEXT", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"),
)
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description")
_MAX_TASKS = 500
_MAX_PATH = 4096


def _name(value: object) -> str:
    """An id, or a name that the client chose."""
    return printable(string(value)[:120])


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def event_of(payload: Json, pid: int) -> Event:
    kind = _name(payload.get("hook_event_name"))
    fields: Json = {
        "event": kind,
        "pid": pid,
        "prompt_id": _name(payload.get("prompt_id")),
        "agent_id": _name(payload.get("agent_id")),
        "agent_type": _name(payload.get("agent_type")),
        "cause": summary(string(payload.get("error") or payload.get("reason") or payload.get("source"))),
    }
    if "tool_name" in payload:
        fields |= _tool_fields(kind, payload)
    elif kind == "UserPromptSubmit":
        fields |= _prompt_fields(string(payload.get("prompt")))
    elif kind in ("Notification", "Elicitation"):
        fields["cause"] = _name(payload.get("notification_type") or payload.get("mode"))
        fields["tool"] = _name(payload.get("mcp_server_name"))
        fields["text"] = summary(string(payload.get("message")))
    event = Event(**{name: value for name, value in fields.items() if value})
    tasks = payload.get("background_tasks")
    if kind == "Stop" and not event.agent_id and isinstance(tasks, list):
        running = [task for task in map(table, items(tasks)) if task.get("status", "running") == "running"]
        event.tasks = {_name(task.get("id")): _name(task.get("type")) for task in running[:_MAX_TASKS]}
    return event


def subject_of(given: Json) -> str:
    """What a call with this input is about: its command, path or question, or the title of its plan."""
    text = next((string(given[key]) for key in _SUBJECTS if key in given), "")
    text = text or string(table(next(iter(items(given.get("questions"))), None)).get("question"))
    return summary(text or string(given.get("plan")).lstrip("# \n").partition("\n")[0])


def _tool_fields(kind: str, payload: Json) -> Json:
    tool, given = _name(payload.get("tool_name")), table(payload.get("tool_input"))
    fields: Json = {
        "tool": tool,
        "call_id": _name(payload.get("tool_use_id")),
        "duration_ms": number(payload.get("duration_ms")),
    }
    if kind != "PostToolUse":  # Its PreToolUse has said it, under the same call id.
        fields["text"] = text = subject_of(given)
        command = string(given.get("command")).strip()
        if kind == "PermissionRequest" and "\n" in command and HIDDEN not in text:  # It could split a secret.
            fields["text"] = summary(command[:5000].replace("\n", " ↵ "))
    elif tool == "TaskStop":
        fields["ended_agent"] = _name(given.get("task_id"))
    elif tool == "Agent" and (response := table(payload.get("tool_response"))).get("status") == "completed":
        fields["ended_agent"] = _name(response.get("agentId"))
    return fields


def _prompt_fields(prompt: str) -> Json:
    if not prompt.startswith("<task-notification>"):
        return {"text": summary(prompt)}
    # An agent that completed has sent its own stop, and may be running again by now.
    status = _name(_between(prompt, "status"))
    ended = _name(_between(prompt, "task-id")) if status in ("failed", "killed") else ""
    return {"returned": True, "cause": status, "ended_agent": ended}


def add_place(event: Event, payload: Json) -> None:
    """Say where the session runs. Needed once for each process."""
    event.cwd = string(payload.get("cwd"))[:_MAX_PATH]
    event.transcript = string(payload.get("transcript_path"))[:_MAX_PATH]
    event.env = {name: value[:_MAX_PATH] for name in ENVIRONMENT if (value := paths.env(name))}
    try:
        event.dot_git = (
            files.read(f"{paths.env('CLAUDE_PROJECT_DIR') or event.cwd}/.git")[:_MAX_PATH].decode().strip()
        )
    except (OSError, ValueError):
        pass  # It is nearly always a folder, or nothing.
    if "CLAUDE_CONFIG_DIR" in event.env:
        event.env["CLAUDE_CONFIG_DIR"] = paths.profile()
