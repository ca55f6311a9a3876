"""One turn: the prompt, the work that it set off, and the answers."""

from collections import Counter

from ...model.prompts import full_prompt, text_at
from ...model.turns import Turn
from ...text.numbers import clock, counted, duration, tokens
from ..calls import agent_card, call_rows, tool_bars
from ..family import family_rows, origins
from ..line import Line, Span, shown, soft
from ..page import BLANK, Row
from ..scene import Scene
from ..widgets import STATUSES, cost, facts, mark, note, took
from .reading import Detail, answer_of, gone, last_words, passage, section

_AGENTS_QUOTED = 30


def turn_key(turn: Turn) -> str:
    return f"turn::{turn.number}"


def turn_of(name: str, scene: Scene) -> Turn | None:
    turns = scene.session.turns
    return turns[int(name) - 1] if 0 < int(name) <= len(turns) else None


def turn_time(turn: Turn, now: float) -> str:
    return (duration if turn.status == "running" else took)(turn.elapsed_s(now))


def turn_facts(turn: Turn, scene: Scene) -> list[Span]:
    added = turn.tokens_added
    is_compacted = any(each.compactions or each.opener == "compaction" for each in turn.own)
    counts = {
        "tool": len(turn.calls),
        "edit": sum(bool(call.change) for call in turn.calls),
        "command": len(turn.commands),
        "agent": len(turn.agent_ids),
    }
    ending = {"failed": "API error", "interrupted": "interrupted"}.get(turn.status, "")
    return [
        soft(clock(turn.first.at, scene.now)),
        cost(turn.tally),
        Span(ending, STATUSES[turn.status][1]),
        Span(f"{turn.failures} failed" if turn.failures else "", "red"),
        soft(f"{'+' if added > 0 else '−'}{tokens(abs(added))} ctx" if added else ""),
        soft("compacted" if is_compacted else ""),
        *(soft(counted(count, noun)) for noun, count in counts.items() if count),
    ]


class TurnDetail(Detail):
    title = "Turn"

    def stamp(self) -> object:
        return self.scene.session.version, origins(self.scene).serial

    def rows(self, width: int) -> list[Row]:
        scene, turn = self.scene, turn_of(self.name, self.scene)
        if turn is None:
            return gone(width)

        def title() -> Line:
            return [
                mark(turn.status),
                Span(f"Turn {turn.number}", "bold"),
                soft(f" · {turn_time(turn, scene.now)}"),
            ]

        queued = [
            row for stretch in turn.own for ref in stretch.queued for row in passage(text_at(ref), width)
        ]
        others = [call for call in turn.calls if call.status == "failed" and call.tool != "Bash"]
        return [
            Row(title),
            *facts(turn_facts(turn, scene), width),
            *section("Prompt", passage(full_prompt(turn.first), width), width),
            *section("Added while it ran", queued, width),
            *section("Tools", tool_bars(Counter(call.tool for call in turn.calls), width), width),
            *section("Commands", call_rows(turn.commands, scene, width, "commands", named=False), width),
            *section("Other failures", call_rows(others, scene, width, "failures"), width),
            *section(
                "Edits", call_rows([call for call in turn.calls if call.change], scene, width, "edits"), width
            ),
            *section("Agents", self._agents(turn, width), width),
            *section("Answer", self._answers(turn, width), width),
        ]

    def _agents(self, turn: Turn, width: int) -> list[Row]:
        agents = [self.scene.session.agents[agent_id] for agent_id in turn.agent_ids]
        sent = (
            call for call in self.scene.session.transcripts.book.messages if call.stretch in turn.stretches
        )
        rows = family_rows(agents, sent, self.scene, width) if agents else []
        for index, agent in enumerate(agents):
            key = f"agent:card:{agent.id}"
            rows += [BLANK, *agent_card(agent, self.scene, width, key)]
            if index < _AGENTS_QUOTED and agent.stretches:
                quotes = {"asked": agent.stretches[0].prompt, "answered": answer_of(agent)}
                rows += [
                    Row([soft(f"  {verb} "), Span(shown(text))], key) for verb, text in quotes.items() if text
                ]
        return rows

    def _answers(self, turn: Turn, width: int) -> list[Row]:
        rows: list[Row] = []
        for stretch in turn.own:
            said = [*passage(last_words(stretch), width), *passage(stretch.error, width, "red")]
            if said and stretch is not turn.first:
                cause = shown(stretch.prompt) if stretch.opener == "return" else "a message"
                if rows:
                    rows.append(BLANK)
                rows += note(f"↻ After: {cause}", width, "cyan")
            rows += said
        return rows

    def own_text(self) -> str:
        turn = turn_of(self.name, self.scene)
        return full_prompt(turn.first) if turn else ""
