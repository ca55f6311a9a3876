"""One turn: the prompt, the work that followed, and the answers."""

from collections import Counter

from ...sessions.detail.records import ToolCall
from ...sessions.detail.turns import Turn
from ...text.numbers import clock, counted
from ..page_data import PageData
from ..rows.agent_tree import agent_tree_rows
from ..rows.calls import agent_card, call_rows, time_of, tool_bars
from ..rows.figures import cost, token_change
from ..ui.line import Line, Span, shown, soft
from ..ui.page import BLANK, Row
from ..ui.widgets import facts, mark, note, passage, sections, status_word
from .transcript_text import Detail, answer_of, final_text, gone, turn_of

_AGENTS_QUOTED = 30


def turn_key(turn: Turn) -> str:
    return f"turn::{turn.number}"


def edits_of(turn: Turn) -> list[ToolCall]:
    return [call for call in turn.calls if call.change]


def turn_facts(turn: Turn, data: PageData) -> list[Span]:
    is_compacted = any(each.compactions or each.opener == "compaction" for each in turn.own)
    counts = {
        "tool": len(turn.calls),
        "edit": len(edits_of(turn)),
        "command": len(turn.commands),
        "agent": len(turn.agent_ids),
    }
    ending = {"failed": "API error", "interrupted": "interrupted"}.get(turn.status, "")
    return [
        soft(clock(turn.first.at, data.now)),
        cost(turn.tally),
        status_word(turn.status, ending),
        Span(f"{turn.failures} failed" if turn.failures else "", "red"),
        token_change(turn.tokens_added, "ctx"),
        soft("compacted" if is_compacted else ""),
        *(soft(counted(count, noun)) for noun, count in counts.items() if count),
    ]


class TurnDetail(Detail):
    title = "Turn"

    def rows(self, width: int) -> list[Row]:
        data, turn = self.data, turn_of(self.name, self.data)
        if turn is None:
            return gone(width)

        def title() -> Line:
            elapsed = soft(f" · {time_of(turn, data.now)}")
            return [mark(turn.status), Span(f"Turn {turn.number}", "bold"), elapsed]

        typed = (run.client.text_at(ref, as_typed=True) for run in turn.own for ref in run.queued)
        queued = [row for text in typed for row in passage(text, width)]
        others = [call for call in turn.calls if call.status == "failed" and call.kind != "command"]
        bodies = {
            "Prompt": passage(turn.first.full_prompt(), width),
            "Added while it ran": queued,
            "Tools": tool_bars(Counter(call.tool for call in turn.calls), width),
            "Commands": call_rows(turn.commands, data, width, "commands", named=False),
            "Other failures": call_rows(others, data, width, "failures"),
            "Edits": call_rows(edits_of(turn), data, width, "edits"),
            "Agents": self._agents(turn, width),
            "Answer": self._answers(turn, width),
        }
        return [Row(title), *facts(turn_facts(turn, data), width), *sections(bodies, width)]

    def _agents(self, turn: Turn, width: int) -> list[Row]:
        agents = [self.session.agents[agent_id] for agent_id in turn.agent_ids]
        sent = (call for call in self.tool_calls.messages if call.run in turn.runs)
        rows = agent_tree_rows(agents, sent, self.data, width) if agents else []
        for index, agent in enumerate(agents):
            key = f"agent:card:{agent.id}"
            rows += [BLANK, *agent_card(agent, self.data, width, key)]
            if index < _AGENTS_QUOTED and agent.runs:
                quotes = {"asked": agent.runs[0].prompt, "answered": answer_of(agent)}
                for verb, text in quotes.items():
                    rows += [Row([soft(f"  {verb} "), Span(shown(text))], key)] if text else []
        return rows

    def _answers(self, turn: Turn, width: int) -> list[Row]:
        rows: list[Row] = []
        for run in turn.own:
            said = [*passage(final_text(run), width), *passage(run.error, width, "red")]
            if said and run is not turn.first:
                cause = shown(run.prompt) if run.opener == "return" else "a message"
                rows += [BLANK] if rows else []
                rows += note(f"↻ After: {cause}", width, "cyan")
            rows += said
        return rows

    def own_text(self) -> str:
        return self.text(f"turn::{self.name}")
