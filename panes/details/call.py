"""One command, or any other call: what it was given, and the end of what came back."""

import json
import os
import re

from ...model.calls import input_of, result_of
from ...model.edits import absolute
from ...model.records import Call
from ...sources.transcripts.lines import Ref
from ...state import files
from ...state.codec import string
from ...text.clean import paragraphs
from ...text.numbers import clock, counted, duration
from ..calls import outcome, tool_name, who
from ..line import Line, Span, joined, shown, soft
from ..page import Row
from ..widgets import STATUSES, facts, mark, note, took
from .diff import EditsPage
from .reading import Detail, gone, passage, section

_TAIL_LINES = 200
_TAIL_BYTES = 64 << 10


class CallDetail(Detail):
    title = "Call"
    _output_file = ""

    def stamp(self) -> object:
        return self.scene.session.version, files.stamp(self._output_file)

    def rows(self, width: int) -> list[Row]:
        scene, call = self.scene, self.scene.session.call(self.name)
        if call is None:
            return gone(width)
        self.title = "Command" if call.tool == "Bash" else "Call"

        def state() -> Line:
            elapsed_s, said = scene.session.elapsed_s(call, scene.now), outcome(call)
            elapsed = duration(elapsed_s or 0) if call.status == "running" else took(elapsed_s)
            status = Span(call.status, STATUSES[call.status][1])
            name = [mark(call.status), Span(tool_name(call.tool), "bold")]
            return joined([name, status, said if said.text != call.status else None, soft(elapsed)], width)

        given, (told, kept) = input_of(call), result_of(call)
        command = string(given.get("command")) or call.subject
        folder = scene.relative(call.cwd) if call.cwd != scene.root else ""
        by = (
            Span(f"by {who(call.agent_id, scene)}", "blue", f"@agent::{call.agent_id}")
            if call.agent_id
            else None
        )
        rows = [
            Row(state),
            *facts([soft(clock(call.at, scene.now)), by, soft(folder and f"in {shown(folder)}")], width),
        ]
        if call.tool == "Bash":
            rows += passage(string(given.get("description")), width, "soft")
            rows += section("Command", passage(command, width), width)
        elif call.change:
            diff = EditsPage(scene, absolute(call.subject, call.cwd), lambda: [call])
            return rows + section("Change", [Row(row.content) for row in diff.rows(width)], width)
        else:
            rows += section("Input", passage(_spelled(given) or call.subject, width), width)
        if call.task_id and call.tool == "Bash":
            told = self._background_output(call, string(kept.get("backgroundOutputPath")), told)
        return rows + self._tail(told, width, "Error" if call.status == "failed" else "Output")

    def _background_output(self, call: Call, named: str, told: str) -> str:
        notice = self.scene.session.transcripts.book.notices.get(call.task_id)
        mentioned = re.search(r"written to: (/.*?\.output)", told)
        path = self._output_file = (
            named or (notice and notice.output_file) or (mentioned[1] if mentioned else "")
        )
        if not path.endswith(f"/{call.task_id}.output") or not os.path.isfile(path):
            return "(Its output is no longer on disk.)"
        start = max(0, files.size(path) - _TAIL_BYTES)
        text = Ref(path, start, _TAIL_BYTES).read().decode(errors="replace")
        return text.partition("\n")[2] if start else text

    def _tail(self, text: str, width: int, title: str) -> list[Row]:
        """Redacted before it is cut, so that the cut hides no secret's beginning."""
        text = text[-_TAIL_BYTES:].partition("\n")[2] if len(text) > _TAIL_BYTES else text
        lines = paragraphs(text) if text.strip() else []
        rows = [row for line in lines[-_TAIL_LINES:] for row in note(line, width, "")]
        return section(
            title, rows, width, f"last {counted(_TAIL_LINES, 'line')}" if len(lines) > _TAIL_LINES else ""
        )

    def own_text(self) -> str:
        return self._text_of(f"call::{self.name}", self.scene)


def _spelled(given: dict[str, object]) -> str:
    values = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in given.items()
    }
    return "\n".join(f"{name}: {value}" for name, value in values.items())
