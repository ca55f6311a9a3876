"""Turns a hook's payload into a journal event: a few short fields, and never a file's content."""

from ..config import paths
from ..state import files
from ..state.codec import Json, items, number, string, table
from ..state.journal import FAILURES, PROFILE, REJECTED, Event, project_in
from ..text.clean import printable, summary
from ..text.secrets.words import HIDDEN
from . import failures

# The variables of the session that the keeper may need. No other variable is recorded.
ENVIRONMENT = (
    *("TMUX", "TMUX_PANE", "CLAUDE_PID", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR"),
    *("CLAUDE_CODE_SESSION_ATTENDED", "TERM_PROGRAM", "SSH_TTY"),
    *("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "DISABLE_AUTO_COMPACT"),
    *("CLAUDE_CODE_DISABLE_1M_CONTEXT", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"),
)
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "description")
# UserPromptSubmit does not say who submitted a prompt, so text that an agent sends begins with these words.
_RELAYED = "[Sent by another agent, not by the user]"
_MAX_TASKS = 500
_MAX_PATH = 4096
_MAX_REJECTED = 50
_REJECTION = "<tool_use_error>"
_CALLED_OFF = ("Cancelled", "Sibling tool call", "Streaming fallback", "Interrupted")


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
        if payload.get("is_interrupt") is True:
            fields["interrupted"] = True
        elif kind in FAILURES:
            given, said = table(payload.get("tool_input")), string(payload.get("error"))
            fields |= failures.fields_of(given, said, HIDDEN in f"{fields['text']} {fields['cause']}")
    elif kind == "PostToolBatch" and (calls := items(payload.get("tool_calls"))):
        fields["last_call_id"] = _name(table(calls[-1]).get("tool_use_id"))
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


def rejections_in(batch: Json, pid: int) -> list[Event]:
    """The calls that failed before they ran, such as an Edit whose text was not found. They fire no hook."""
    found: list[Event] = []
    for call in map(table, items(batch.get("tool_calls"))):
        response = string(call.get("tool_response"))
        if response.startswith(_REJECTION) and "tool_name" in call and len(found) < _MAX_REJECTED:
            # The lines after the first quote the file.
            error = response[len(_REJECTION) :].partition("\n")[0].removesuffix("</tool_use_error>")
            if not error.startswith(_CALLED_OFF):
                found.append(event_of(batch | call | {"hook_event_name": REJECTED, "error": error}, pid))
    return found


def subject_of(given: Json) -> str:
    """What a tool call with this input is about: its command, path or question, or the title of its plan."""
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
    if kind != "PostToolUse":  # The PreToolUse with the same call id has recorded the subject.
        fields["text"] = text = subject_of(given)
        command = string(given.get("command")).strip()
        fields["multiline"] = "\n" in command
        # A ↵ could split a secret, and so hide it from redaction.
        if kind == "PermissionRequest" and "\n" in command and HIDDEN not in text:
            fields["text"] = summary(command[:5000].replace("\n", " ↵ "))
    elif tool == "TaskStop":
        fields["ended_agent"] = _name(given.get("task_id"))
    elif tool == "Agent" and (response := table(payload.get("tool_response"))).get("status") == "completed":
        fields["ended_agent"] = _name(response.get("agentId"))
    return fields


def without_notes(prompt: str) -> str:
    """An editor puts its selection beside the person's words, and old clients put reminders there."""
    for tag in ("ide_selection", "ide_opened_file", "ide_diagnostics", "system-reminder"):
        before, _, rest = prompt.partition(f"<{tag}>")
        _, is_closed, after = rest.rpartition(f"</{tag}>")  # A selection can hold its own closing tag.
        prompt = (before + after).strip() if is_closed else prompt
    return prompt


def as_relayed(text: str) -> str:
    """An agent's text as it must be submitted, so that its hook is not taken for the user's prompt."""
    return f"{_RELAYED}\n{text}"


def _prompt_fields(prompt: str) -> Json:
    if prompt.startswith(_RELAYED):
        return {"relayed": True}
    if not prompt.startswith("<task-notification>"):
        return {"text": summary(without_notes(prompt) or prompt)}
    # An agent that completed has sent its own SubagentStop, and may be running again by now.
    status = _name(_between(prompt, "status"))
    ended = _name(_between(prompt, "task-id")) if status in ("failed", "killed") else ""
    return {"returned": True, "cause": status, "ended_agent": ended}


def add_place(event: Event, payload: Json, other_profile: str = "") -> None:
    """Adds where the session runs. Only the first event of each process needs that."""
    event.cwd = string(payload.get("cwd"))[:_MAX_PATH]
    event.transcript = string(payload.get("transcript_path"))[:_MAX_PATH]
    event.env = {name: value[:_MAX_PATH] for name in ENVIRONMENT if (value := paths.env(name))}
    if other_profile:  # The variables are those of whatever started the client's server.
        event.env = {PROFILE: other_profile}
    try:
        event.dot_git = files.read(f"{project_in(event.env) or event.cwd}/.git")[:_MAX_PATH].decode().strip()
    except (OSError, ValueError):
        pass  # `.git` is nearly always a folder, or missing.
    if "CLAUDE_CONFIG_DIR" in event.env:
        event.env["CLAUDE_CONFIG_DIR"] = paths.profile()
