"""The tool calls of all of one session's transcripts, each once."""

import sys
from collections import Counter

from msgspec.structs import astuple

from ...clients.records import TaskEnd, ToolEnd, ToolStart
from ...cost.request import key_of
from .changed_files import ChangedFile, edited_files
from .key_set import KeySet
from .records import Run, ToolCall


class ToolCalls:
    def __init__(self) -> None:
        self.calls: dict[str, ToolCall] = {}
        self.open_calls: dict[str, ToolCall] = {}  # With the calls in the background.
        self.ended_calls: list[ToolCall] = []  # The calls with a result, as they were read.
        self.uses = Counter[str]()  # By tool.
        self.edits: list[ToolCall] = []
        self.edited: dict[str, ChangedFile] = {}  # By path.
        self.messages: list[ToolCall] = []
        self.launches: dict[str, ToolCall] = {}  # By the id of the agent or the workflow.
        self.teammates: list[ToolCall] = []  # Launches of clients in panes of their own.
        self.notices: dict[str, TaskEnd] = {}  # By task id.

    def has(self, call_id: str) -> bool:
        return call_id in self.calls

    def start(self, start: ToolStart, run: Run, cwd: str) -> ToolCall | None:
        """None for a copy of a call that is known."""
        if self.has(start.id):
            return None
        call = ToolCall(*astuple(start), run=run, cwd=cwd)
        call.tool = sys.intern(call.tool)
        self.uses[call.tool] += 1
        self.calls[call.id] = self.open_calls[call.id] = call
        run.calls.append(call)
        if call.kind == "command":
            run.commands.append(call)
        return call

    def end(self, end: ToolEnd) -> ToolCall | None:
        call = self.calls.get(end.id)
        if not (call and end.start) or call.ended_at or call.result:
            return None
        call.result, call.result_size, call.status = end.ref, end.size, end.status
        call.exit_code, call.task_id = end.exit_code, end.task_id
        if end.status != "running":
            call.ended_at = end.at
            self.open_calls.pop(call.id, None)
        if end.is_teammate:
            self.teammates.append(call)
        elif end.launched:
            self.launches[end.launched] = call
        self._put_away(call, end)
        return call

    def _put_away(self, call: ToolCall, end: ToolEnd) -> None:
        self.ended_calls.append(call)
        if end.change:
            call.change, call.added, call.removed = end.change, end.added, end.removed
            self.edits.append(call)
            edited_files([call], into=self.edited)
        elif end.is_delivered:
            self.messages.append(call)

    def end_task(self, end: TaskEnd) -> None:
        if end.at >= self.notices.get(end.task_id, end).at:
            self.notices[end.task_id] = end


class LeanToolCalls(ToolCalls):
    """Forgets a call once it has its result, unless it started an agent. Its id stays, to tell a copy by."""

    def __init__(self) -> None:
        super().__init__()
        self._ended, self._background_commands = KeySet(), KeySet()

    def has(self, call_id: str) -> bool:
        return call_id in self.calls or key_of(call_id) in self._ended

    def _put_away(self, call: ToolCall, end: ToolEnd) -> None:
        self.open_calls.pop(call.id, None)
        for calls in (call.run.calls, call.run.commands):
            if call in calls:
                calls.remove(call)
        if call.kind != "agent":
            del self.calls[call.id]
            self._ended.add(key_of(call.id))
        if call.kind == "command" and call.task_id:
            self._background_commands.add(key_of(call.task_id))
            self.notices.pop(call.task_id, None)

    def end_task(self, end: TaskEnd) -> None:
        if key_of(end.task_id) not in self._background_commands:
            super().end_task(end)
