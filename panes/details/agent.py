"""One agent: what it was asked, what it did, and what it answered."""

from collections import Counter

from ...sessions.detail.agents import Agent
from ...sessions.detail.changed_files import edited_files
from ...sessions.detail.records import ToolCall
from ...text.numbers import clock
from ..rows.agent_tree import origin_of, origins
from ..rows.calls import agent_facts, agent_link, agent_title, call_rows, time_of, tool_bars, who
from ..rows.figures import token_kinds
from ..ui.line import Line, Span, shown, soft, spread
from ..ui.page import BLANK, Page, Row
from ..ui.widgets import facts, line_counts, mark, note, passage, section, sections, status_word
from .session_diff import EditsPage
from .transcript_text import Detail, answer_of, gone

_LAST = 40


class AgentDetail(Detail):
    title = "Agent"

    def rows(self, width: int) -> list[Row]:
        data, agent = self.data, self.session.agents.get(self.name)
        if agent is None:
            return gone(width)
        calls, runs = agent.calls, agent.runs
        commands = [call for call in calls if call.kind == "command"]
        error = runs[-1].error if runs and agent.status == "failed" else ""
        answer = answer_of(agent)
        texts = (each.client.text_at(ref) for each in runs for ref in each.said[-_LAST:])
        said = [text for text in texts if text not in answer]
        said_rows = [row for text in said[-_LAST:] for row in (*passage(text, width), BLANK)]
        last = call_rows(calls[-_LAST:], data, width, "last")
        bodies = {
            "Request": passage(runs[0].full_prompt(), width) if runs else [],
            "Answer": passage(answer, width),
            "Error": passage(error, width, "red"),
            "Tools": tool_bars(Counter(call.tool for call in calls), width),
            "Commands": call_rows(commands, data, width, "commands", named=False),
            "Files written": self._files(calls, width),
            "Messages": self._messages(agent),
        }
        return [
            *self._head(agent, width),
            *sections(bodies, width),
            *section("Last calls", last, width, f"{len(last)} of {len(calls)}"),
            *section("What it wrote on the way", said_rows, width),
        ]

    def _head(self, agent: Agent, width: int) -> list[Row]:
        data, tally = self.data, agent.tally

        def state() -> Line:
            times = f" · {time_of(agent, data.now)} · from {clock(agent.started_at, data.now)}"
            return [mark(agent.status), status_word(agent.status), soft(times)]

        origin = origin_of(agent, origins(data).value)
        parent = agent_link("started by", agent.parent_id, data)
        return [
            *note(agent_title(agent), width, "bold"),
            Row(state),
            *facts([*agent_facts(agent), Span(origin, "cyan"), parent], width),
            *facts(token_kinds(tally), width),
        ]

    def _files(self, calls: list[ToolCall], width: int) -> list[Row]:
        rows: list[Row] = []
        for path, file in edited_files(call for call in calls if call.change).items():
            name = Span(shown(self.data.relative(path)))
            rows.append(Row(spread([name], line_counts(file.added, file.removed), width), f"file::{path}"))
        return rows

    def _messages(self, agent: Agent) -> list[Row]:
        data, rows = self.data, list[Row]()
        for call in sorted(self.tool_calls.messages, key=lambda call: call.at):
            recipient = data.session.recipient(call)
            if agent.id in (call.agent_id, recipient):
                other_id = call.agent_id if recipient == agent.id else recipient
                other = shown(call.target) if other_id is None else who(other_id, data)
                party = Span(f"✉ {'←' if recipient == agent.id else '→'} {other}", "pink")
                rows.append(Row([party, Span(f" {shown(call.subject)}")], f"call:messages:{call.id}"))
        return rows

    def open(self, key: str) -> Page | None:
        if key.startswith("file::"):
            return EditsPage(self.data, key.removeprefix("file::"), self._edits)
        return super().open(key)

    def _edits(self) -> list[ToolCall]:
        return [call for call in self.tool_calls.edits if call.agent_id == self.name]

    def own_text(self) -> str:
        agent = self.session.agents.get(self.name)
        return answer_of(agent) if agent else ""
