"""The Turns tab: a card for each of the user's prompts."""

from functools import lru_cache, partial

from ...sessions.detail.turns import Turn
from ...state.codec import Json
from ...text.numbers import counted
from ...text.times import iso
from ..details.routing import RoutingTab
from ..details.turn import edits_of, turn_facts, turn_key
from ..rows.calls import CARD_IN_ONE_LINE, call_line, time_of, tool_bars
from ..ui.line import GAP, Line, Span, flowed, shown, soft, spread
from ..ui.page import BLANK, Row
from ..ui.widgets import (
    STATUSES,
    axis,
    column_step,
    columns,
    heading,
    heading_line,
    mark,
    placeholder,
    section,
    took,
)

_COMMANDS_SHOWN = 3


class TurnsTab(RoutingTab):
    color = "purple"

    def rows(self, width: int) -> list[Row]:
        session = self.session
        if not session.turns:
            return placeholder("No turns yet. Each prompt of yours gets a card here.", width)
        turns = [turn for turn in session.turns if not self.filter or self._matches(turn)]
        rows = [] if self.filter else self._chart(width)
        if not self.filter:
            rows += section("Most used tools", tool_bars(session.uses(), width, most=5), width)
        rows += heading(counted(len(turns), "turn"), width, "newest first")
        for turn in turns[::-1][: self.max_items and self.max_items // 2]:
            rows += [*self._card(turn, width), BLANK]
        return rows[1:]

    def _matches(self, turn: Turn) -> bool:
        return self.matches(turn.first.prompt, turn.status, *(call.subject for call in turn.commands))

    def _chart(self, width: int) -> list[Row]:
        data, turns = self.data, self.session.turns[-width:]
        step, height = column_step(len(turns), width), 3

        def longest_s() -> float:
            return max(turn.elapsed_s(data.now) for turn in turns)

        @lru_cache(1)
        def chart(_now: float) -> list[Line]:
            colors = ("purple" if turn.status == "done" else STATUSES[turn.status][1] for turn in turns)
            values = [
                (max(0.01, turn.elapsed_s(data.now)), color, f"@{turn_key(turn)}")
                for turn, color in zip(turns, colors, strict=True)
            ]
            return columns(values, longest_s(), height, step)

        def mark(turn: Turn) -> Span | None:
            if turn.status != "done":
                return Span(*STATUSES[turn.status])
            return Span("!", "red") if turn.failures else None

        title = Row(lambda: heading_line("Duration", width, f"longest {took(longest_s())}"))
        levels = [Row(lambda level=index: chart(data.now)[level]) for index in range(height)]
        return [BLANK, title, *levels, Row(axis(turns[0].number, list(map(mark, turns)), step))]

    def _card(self, turn: Turn, width: int) -> list[Row]:
        data, key = self.data, turn_key(turn)

        def title() -> Line:
            prompt = Span(shown(turn.first.prompt) or "(no prompt was recorded)", "bold")
            left = [mark(turn.status), soft(f"{turn.number} "), prompt]
            return spread(left, [soft(time_of(turn, data.now))], width)

        def figures(index: int) -> Line:
            lines = flowed(turn_facts(turn, data), width - 2)
            return [GAP, *lines[index]] if index < len(lines) else []

        # Measuring every card's figures would take too long in a session of thousands of turns.
        is_recent = turn.number > len(data.session.turns) - 20
        guess = 1 if width >= CARD_IN_ONE_LINE else 2
        height = len(flowed(turn_facts(turn, data), width - 2)) if is_recent else guess
        rows = [Row(title, key), *(Row(partial(figures, index), key) for index in range(height))]
        matching = self.filter and [call for call in turn.commands if self.matches(call.subject)]
        commands = matching or turn.commands
        latest = {*commands[-_COMMANDS_SHOWN:], *(call for call in commands if call.status == "running")}
        if hidden := len(turn.commands) - len(latest):
            rows.append(Row([soft(f"  … {counted(hidden, 'more command')}")], key))
        listed = (call for call in commands if call in latest)
        return rows + [
            Row(partial(call_line, call, data, width, False, 2), f"call:card:{call.id}") for call in listed
        ]

    def to_json(self) -> Json:
        now = self.data.now
        turns = [
            {
                "prompt": shown(turn.first.prompt, 4000),
                "status": turn.status,
                "cost_usd": turn.tally.cost_usd,
                "unpriced_requests": turn.tally.unpriced,
                "started_at": iso(turn.first.at),
                "duration_s": round(turn.elapsed_s(now), 3),
                "context_added_tokens": turn.tokens_added,
                "tools": len(turn.calls),
                "edits": len(edits_of(turn)),
                "failures": turn.failures,
                "agent_ids": turn.agent_ids,
                "commands": [
                    {
                        "command": shown(call.subject, 4000),
                        "status": call.status,
                        "exit_code": call.exit_code,
                        "background": bool(call.task_id),
                        "agent_id": call.agent_id or None,
                        "duration_s": (seconds := self.session.elapsed_s(call, now)) and round(seconds, 3),
                    }
                    for call in turn.commands
                ],
            }
            for turn in self.session.turns
        ]
        return {"turns": turns}
