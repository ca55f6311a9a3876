"""One agent: what it was asked, what it did, and what it answered."""

from collections import Counter

from ...model.agents import Agent
from ...model.edited import edited_files
from ...model.prompts import full_prompt, text_at
from ...model.records import Call
from ...text.numbers import clock
from ..calls import agent_facts, agent_time, agent_title, call_rows, tool_bars, who
from ..family import origin_of, origins
from ..line import Line, Span, shown, soft, spread
from ..page import BLANK, Page, Row
from ..widgets import STATUSES, facts, line_counts, mark, note, token_kinds
from .diff import EditsPage
from .reading import Detail, answer_of, gone, passage, section

_LAST = 40


class AgentDetail(Detail):
    title = "Agent"

    def stamp(self) -> object:
        return self.scene.session.version, origins(self.scene).serial

    def rows(self, width: int) -> list[Row]:
        scene, agent = self.scene, self.scene.session.agents.get(self.name)
        if agent is None:
            return gone(width)
        calls, stretches = agent.calls, agent.stretches
        commands = [call for call in calls if call.tool == "Bash"]
        error = stretches[-1].error if stretches and agent.status == "failed" else ""
        answer = answer_of(agent)
        said = [
            text for each in stretches for ref in each.said[-_LAST:] if (text := text_at(ref)) not in answer
        ][-_LAST:]
        return [
            *self._head(agent, width),
            *section("Request", passage(full_prompt(stretches[0]), width) if stretches else [], width),
            *section("Answer", passage(answer, width), width),
            *section("Error", passage(error, width, "red"), width),
            *section("Tools", tool_bars(Counter(call.tool for call in calls), width), width),
            *section("Commands", call_rows(commands, scene, width, "commands", named=False), width),
            *section("Files written", self._files(calls, width), width),
            *section("Messages", self._messages(agent), width),
            *section(
                "Last calls",
                call_rows(calls[-_LAST:], scene, width, "last"),
                width,
                f"{min(_LAST, len(calls))} of {len(calls)}",
            ),
            *section(
                "What it wrote on the way",
                [row for text in said for row in (*passage(text, width), BLANK)],
                width,
            ),
        ]

    def _head(self, agent: Agent, width: int) -> list[Row]:
        scene, tally = self.scene, agent.tally

        def state() -> Line:
            status = Span(agent.status, STATUSES[agent.status][1])
            return [
                mark(agent.status),
                status,
                soft(f" · {agent_time(agent, scene.now)} · from {clock(agent.started_at, scene.now)}"),
            ]

        origin = origin_of(agent, origins(scene).value)
        parent = (
            Span(f"started by {who(agent.parent_id, scene)}", "blue", f"@agent::{agent.parent_id}")
            if agent.parent_id
            else None
        )
        return [
            *note(agent_title(agent), width, "bold"),
            Row(state),
            *facts([*agent_facts(agent), Span(origin, "cyan"), parent], width),
            *facts(token_kinds(tally), width),
        ]

    def _files(self, calls: list[Call], width: int) -> list[Row]:
        return [
            Row(
                spread(
                    [Span(shown(self.scene.relative(path)))], line_counts(file.added, file.removed), width
                ),
                f"file::{path}",
            )
            for path, file in edited_files(call for call in calls if call.change).items()
        ]

    def _messages(self, agent: Agent) -> list[Row]:
        scene, rows = self.scene, list[Row]()
        for call in sorted(scene.session.transcripts.book.messages, key=lambda call: call.at):
            recipient = scene.session.recipient(call)
            if agent.id in (call.agent_id, recipient):
                other_id = call.agent_id if recipient == agent.id else recipient
                other = shown(call.target) if other_id is None else who(other_id, scene)
                line = [
                    Span(f"✉ {'←' if recipient == agent.id else '→'} {other}", "pink"),
                    Span(f" {shown(call.subject)}"),
                ]
                rows.append(Row(line, f"call:messages:{call.id}"))
        return rows

    def open(self, key: str) -> Page | None:
        if key.startswith("file::"):
            return EditsPage(self.scene, key.removeprefix("file::"), self._edits)
        return super().open(key)

    def _edits(self) -> list[Call]:
        return [call for call in self.scene.session.transcripts.book.edits if call.agent_id == self.name]

    def own_text(self) -> str:
        agent = self.scene.session.agents.get(self.name)
        return answer_of(agent) if agent else ""
