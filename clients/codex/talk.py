"""The part of the reader that tells what was said and done: inputs, replies and tool calls.

A call is told of twice: as the model made it, and as an item once it has ended. Early clients write no items.
Newer models make their calls from within a script, and then only the items show them.
"""

from ...cost.request import key_of
from ...state.codec import Json, items, number, string, table
from ...system.jsonl import LineRef
from ..decoding import fields_in, text_in
from ..records import KEPT_CHARACTERS, Gauges, Input, Record, Reply, RunEnd, ToolEnd, ToolStart, Words
from . import tools
from .patches import as_a_move, call_id_for, changes_in
from .tool_names import KINDS

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SCRIPTS = ("exec", "wait")
_SUBJECTS = ("path", "query", "task_name", "message", "target", "chars")
_STATUSES = {"completed": "done", "failed": "failed", "declined": "denied", "interrupted": "stopped"}
_CHANGES = {"add": "create", "delete": "delete"}
_REFUSALS = ("exec command rejected by user", "patch rejected", "rejected by user")


class Talk:
    def __init__(self, thread: str, is_detailed: bool) -> None:
        self.cwd = "/"
        self._thread, self._is_detailed = thread, is_detailed
        self._open: dict[str, ToolStart] = {}
        self._patches: dict[str, tuple[float, str, LineRef | None]] = {}  # By open call.
        self._turn, self._has_input, self._resets_at = "", False, 0.0

    def note_limits(self, gauges: Gauges) -> None:
        self._resets_at = max(
            (each[1] for each in gauges.limits.values() if each and each[0] >= 100), default=0.0
        )

    def add_event(self, event: Json, at: float, ref: LineRef | None, found: list[Record]) -> None:
        item = table(event.get("item")) if event.get("type") == "item_completed" else event
        kind, began_at = item.get("type"), (number(event.get("started_at_ms"), 1e14) or 0) / 1000 or at
        turn = string(event.get("turn_id"))
        if turn != self._turn and (kind == "task_started" or not self._turn):
            self._turn, self._has_input = turn, False
        if kind in ("UserMessage", "user_message"):
            text = text_in(item.get("content")) or string(item.get("message"))
            self._add_input("person", tools.typed_part(text), at, ref, found)
        elif kind in ("AgentMessage", "agent_message"):
            self._add_words(text_in(item.get("content")) or string(item.get("message")), at, ref, found)
        elif kind in ("task_complete", "turn_aborted"):
            self._end_turn(item, at, found)
        elif kind in ("FileChange", "patch_apply_end"):
            name = string(item.get("id") or item.get("call_id"))
            status = _STATUSES.get(string(item.get("status"))) or (
                "done" if item.get("success") else "failed"
            )
            began_at = self._patches.pop(name, (began_at,))[0]
            self._add_changes(
                table(item.get("changes")),
                began_at,
                ToolEnd(at, name, None, status, string(item.get("stderr")), ref),
                found,
            )
        elif kind == "SubAgentActivity" and item.get("kind") == "started":
            end = self._end(
                self._open.pop(string(item.get("id")), None)
                or self._start(item, "spawn_agent", string(item.get("agent_path")), began_at, ref, found),
                item,
                at,
                ref,
                found,
            )
            end.launched = end.task_id = string(item.get("agent_thread_id"))
        elif tool := _tool_of(item):
            subject = tools.command_of(item) or _subject_of(item) or _subject_of(tools.arguments_of(item))
            start = self._open.pop(string(item.get("id")), None) or self._start(
                item, tool, subject, began_at, ref, found
            )
            self._end(start, item, at, ref, found)

    def add_item(
        self,
        item: Json,
        at: float,
        ref: LineRef | None,
        has_items: bool,
        is_new_client: bool,
        found: list[Record],
    ) -> None:
        kind, name, tool = item.get("type"), string(item.get("call_id")), string(item.get("name")) or "shell"
        if kind == "agent_message":  # From another agent.
            self._add_input("message", text_in(item.get("content")), at, ref, found)
        elif kind in _CALLS and tool == "apply_patch":
            self._patches[name] = (at, tools.patch_of(item), ref)
        elif kind in _CALLS and not (has_items and tool in _SCRIPTS):
            given = tools.arguments_of(item)
            subject = tools.command_of(given) or _subject_of(given) or string(item.get("input"))
            start = self._open[name] = self._start(
                item, "Bash" if tool in tools.SHELLS else tool, subject, at, ref, found
            )
            target = string(given.get("target")).rpartition("/")[2]
            start.target = "main" if target == "root" else target
        elif kind in _OUTPUTS and name in self._patches:  # It changed nothing, or the client is an early one.
            (began_at, patch, own_ref), (text, code) = self._patches.pop(name), tools.output_of(item)
            status = _status_of(text, code if code is not None or "Success." in text else 1)
            self._add_changes(
                {**changes_in(patch, self.cwd)},
                began_at,
                ToolEnd(at, name, None, status, text, own_ref),
                found,
            )
        elif kind in _OUTPUTS and (start := self._open.get(name)):
            if not (is_new_client and "\nProcess running with session" in text_in(item.get("output"))[:200]):
                self._end(self._open.pop(name), item, at, ref, found)
        elif kind in _OUTPUTS and not has_items and not self._is_detailed:  # It began before the cursor.
            self._end(None, item, at, ref, found)

    def _add_input(self, kind: str, text: str, at: float, ref: LineRef | None, found: list[Record]) -> None:
        if self._turn and self._has_input:
            kind = "queued" if kind == "person" else "note"
        self._has_input = True
        size = len(text.encode(errors="replace"))
        found.append(Input(at, kind, text, f"{self._thread} {at} {size}", self._turn, ref, size))

    def _add_words(self, text: str, at: float, ref: LineRef | None, found: list[Record]) -> None:
        """An early client does not say when a turn ends."""
        name, ending = f"{self._thread} {at} {len(text)}", "goes_on" if self._turn else "unsure"
        if self._is_detailed:
            found.append(Reply(at, ending, 0, ref, len(text)))
        else:
            found += [
                Words(at, name, text),
                *[Reply(at, ending, key_of("answer", name), text=text)] * (not self._turn),
            ]

    def _end_turn(self, end: Json, at: float, found: list[Record]) -> None:
        error, name = table(end.get("error")), f"{self._thread} {at}"
        if end.get("type") == "turn_aborted":
            found.append(RunEnd(at, "interrupted"))
        elif error:
            told = string(error.get("message"))
            told = string(table(fields_in(told.encode(errors="replace")).get("error")).get("message")) or told
            is_limit = error.get("codex_error_info") == "usage_limit_exceeded"
            found.append(
                RunEnd(at, "failed", "rate_limit" if is_limit else told, name, self._resets_at * is_limit)
            )
        else:
            found.append(RunEnd(at, "done"))
            if (said := string(end.get("last_agent_message"))) or self._has_input:  # Or it only compacted.
                found.append(
                    Reply(at, "done", key_of("answer", name), text="" if self._is_detailed else said)
                )

    def _start(
        self, item: Json, tool: str, subject: str, at: float, ref: LineRef | None, found: list[Record]
    ) -> ToolStart:
        name, kind = string(item.get("call_id") or item.get("id")), KINDS.get(tool, "other")
        found.append(
            start := ToolStart(at, name, tool, kind, subject[:KEPT_CHARACTERS], "", ref, len(subject))
        )
        return start

    def _end(
        self, start: ToolStart | None, item: Json, at: float, ref: LineRef | None, found: list[Record]
    ) -> ToolEnd:
        text, code = tools.output_of(item)
        status = _STATUSES.get(string(item.get("status"))) or _status_of(text, code)
        end = ToolEnd(
            at, start.id if start else string(item.get("call_id")), start, status, "", ref, len(text), code
        )
        end.error = (f"Exit code {code}\n{text}" if code else text) * (status == "failed")
        end.output = text if not self._is_detailed and (not start or "git" in start.subject) else ""
        end.is_delivered = bool(start and start.kind == "message" and status == "done")
        if start and start.kind == "agent":
            end.launched = end.task_id = string(fields_in(text.encode(errors="replace")).get("agent_id"))
        found.append(end)
        return end

    def _add_changes(self, changes: Json, began_at: float, whole: ToolEnd, found: list[Record]) -> None:
        for path, change in ((path, table(each)) for path, each in changes.items()):
            item, target = {"id": call_id_for(whole.id, path, len(changes))}, string(change.get("move_path"))
            tool, subject = ("Move", as_a_move(path, target)) if target else ("apply_patch", path)
            start = self._start({**item}, tool, subject, began_at, whole.ref, found)
            found.append(end := ToolEnd(whole.at, start.id, start, whole.status, whole.error, whole.ref))
            if self._is_detailed and whole.status == "done" and not target:
                lines = [line for hunk in tools.hunks_of(change) for line in hunk.lines]
                marks, start.size = [line[:1] for line in lines], sum(map(len, lines))
                end.change = _CHANGES.get(string(change.get("type")), "update")
                end.added, end.removed = marks.count("+"), marks.count("-")


def _tool_of(item: Json) -> str:
    """Empty for an item that is no tool call."""
    if item.get("type") == "McpToolCall":
        return f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
    return {"CommandExecution": "Bash", "WebSearch": "web_search", "ImageView": "view_image"}.get(
        string(item.get("type")), ""
    )


def _subject_of(given: Json) -> str:
    question = table(next(iter(items(given.get("questions"))), None))
    named = next((string(given[key]) for key in _SUBJECTS if key in given), "")
    return named.removeprefix("file://") or string(question.get("title") or question.get("question"))


def _status_of(text: str, code: int | None) -> str:
    if text.startswith("aborted"):
        return "stopped"
    return "denied" if any(each in text[:200] for each in _REFUSALS) else "failed" if code else "done"
