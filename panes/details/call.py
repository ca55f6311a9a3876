"""One tool call: its input, and the end of its output."""

import json
import os

from ...sessions.detail.records import ToolCall
from ...state import files
from ...system.jsonl import LineRef
from ...text.clean import paragraphs
from ...text.numbers import clock, counted, duration
from ..rows.calls import agent_link, outcome, tool_name
from ..ui.line import Line, Span, joined, shown, soft
from ..ui.page import Row
from ..ui.widgets import facts, mark, note, passage, section, status_word, took
from .session_diff import EditsPage
from .transcript_text import Detail, gone

_TAIL_LINES = 200
_TAIL_BYTES = 64 << 10


class CallDetail(Detail):
    title = "Call"
    _output_file = ""

    def stamp(self) -> object:
        return self.session.version, files.stamp(self._output_file)

    def rows(self, width: int) -> list[Row]:
        data, call = self.data, self.session.call(self.name)
        if call is None:
            return gone(width)
        self.title = "Command" if call.kind == "command" else "Call"

        def state() -> Line:
            elapsed_s, said = data.session.elapsed_s(call, data.now), outcome(call)
            elapsed = duration(elapsed_s or 0) if call.status == "running" else took(elapsed_s)
            status = status_word(call.status)
            name = [mark(call.status), Span(tool_name(call.tool), "bold")]
            return joined([name, status, said if said.text != call.status else None, soft(elapsed)], width)

        given, (output, output_file) = call.input(), call.run.client.output_at(call.result, call.id)
        command = given.command or call.subject
        folder = data.relative(call.cwd) if call.cwd != data.root else ""
        by, where = agent_link("by", call.agent_id, data), soft(folder and f"in {shown(folder)}")
        rows = [Row(state), *facts([soft(clock(call.at, data.now)), by, where], width)]
        if call.kind == "command":
            rows += passage(given.description, width, "soft")
            rows += section("Command", passage(command, width), width)
        elif call.change:
            diff = EditsPage(data, call.path, lambda: [call], is_part=True)
            return rows + section("Change", [Row(row.content) for row in diff.rows(width)], width)
        else:
            rows += section("Input", passage(_input_text(given.fields) or call.subject, width), width)
        if call.task_id and call.kind == "command":
            output = self._background_output(call, output_file)
        return rows + self._tail(output, width, "Error" if call.status == "failed" else "Output")

    def _background_output(self, call: ToolCall, named: str) -> str:
        notice = self.tool_calls.notices.get(call.task_id)
        path = self._output_file = (notice and notice.output_file) or named
        if not path.endswith(f"/{call.task_id}.output") or not os.path.isfile(path):
            return "(Its output is no longer on disk.)"
        start = max(0, files.size(path) - _TAIL_BYTES)
        text = LineRef(path, start, _TAIL_BYTES).read().decode(errors="replace")
        return text.partition("\n")[2] if start else text

    def _tail(self, text: str, width: int, title: str) -> list[Row]:
        """The end of the text, redacted before the cut so that no secret loses the prefix that marks it."""
        text = text[-_TAIL_BYTES:].partition("\n")[2] if len(text) > _TAIL_BYTES else text
        lines = paragraphs(text) if text.strip() else []
        rows = [row for line in lines[-_TAIL_LINES:] for row in note(line, width, "")]
        remark = f"last {counted(_TAIL_LINES, 'line')}" if len(lines) > _TAIL_LINES else ""
        return section(title, rows, width, remark)

    def own_text(self) -> str:
        return self.text(f"call::{self.name}")


def _input_text(given: dict[str, object]) -> str:
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
    )
