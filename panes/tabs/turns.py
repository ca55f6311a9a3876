"""What happened, in order: a card for each of the person's prompts."""

from functools import lru_cache, partial

from ...model.turns import Turn
from ...state.codec import Json
from ...text.numbers import counted
from ...text.times import iso
from ..calls import call_line, tool_bars
from ..details.opening import opened, text_of
from ..details.turn import turn_facts, turn_key, turn_time
from ..line import Line, Span, flowed, shown, soft, spread
from ..page import BLANK, Page, Row, Tab
from ..widgets import STATUSES, axis, column_step, columns, heading, mark, note, took

_COMMANDS_SHOWN = 3
_CARD_IN_ONE_LINE = 84


class TurnsTab(Tab):
    title, color = "Turns", "purple"

    def rows(self, width: int) -> list[Row]:
        session = self.scene.session
        if not session.turns:
            return [BLANK, *note("No turns yet. Each prompt of yours gets a card here.", width)]
        turns = [turn for turn in session.turns if not self.filter or self._matches(turn)]
        rows = [] if self.filter else self._chart(width)
        if not self.filter and (tools := tool_bars(session.uses(), width, most=5)):
            rows += [*heading("Most used tools", width), *tools]
        rows += heading(counted(len(turns), "turn"), width, "newest first")
        for turn in turns[::-1][: self.most and self.most // 2]:
            rows += [*self._card(turn, width), BLANK]
        return rows[1:]

    def _matches(self, turn: Turn) -> bool:
        return self.matches(turn.first.prompt, turn.status, *(call.subject for call in turn.commands))

    def _chart(self, width: int) -> list[Row]:
        scene, turns = self.scene, self.scene.session.turns[-width:]
        step, height = column_step(len(turns), width), 3

        def longest_s() -> float:
            return max(turn.elapsed_s(scene.now) for turn in turns)

        @lru_cache(1)
        def chart(_now: float) -> list[Line]:
            colors = ("purple" if turn.status == "done" else STATUSES[turn.status][1] for turn in turns)
            values = [
                (max(0.01, turn.elapsed_s(scene.now)), color, f"@{turn_key(turn)}")
                for turn, color in zip(turns, colors, strict=True)
            ]
            return columns(values, longest_s(), height, step)

        def level(index: int) -> Line:
            return chart(scene.now)[index]

        def mark(turn: Turn) -> Span | None:
            if turn.status != "done":
                return Span(*STATUSES[turn.status])
            return Span("!", "red") if turn.failures else None

        marks = list(map(mark, turns))
        title = Row(lambda: heading("Duration", width, f"longest {took(longest_s())}")[1].line())
        return [
            BLANK,
            title,
            *(Row(partial(level, index)) for index in range(height)),
            Row(axis(turns[0].number, marks, step)),
        ]

    def _card(self, turn: Turn, width: int) -> list[Row]:
        scene, key = self.scene, turn_key(turn)

        def title() -> Line:
            prompt = Span(shown(turn.first.prompt) or "(no prompt was recorded)", "bold")
            return spread(
                [mark(turn.status), soft(f"{turn.number} "), prompt],
                [soft(turn_time(turn, scene.now))],
                width,
            )

        def figures(index: int) -> Line:
            lines = flowed(turn_facts(turn, scene), width - 2)
            return [Span("  "), *lines[index]] if index < len(lines) else []

        # Measuring every card's figures would take too long in a session of thousands of turns.
        is_recent = turn.number > len(scene.session.turns) - 20
        height = (
            len(flowed(turn_facts(turn, scene), width - 2)) if is_recent else 1 + (width < _CARD_IN_ONE_LINE)
        )
        rows = [Row(title, key), *(Row(partial(figures, index), key) for index in range(height))]
        commands = (
            self.filter and [call for call in turn.commands if self.matches(call.subject)]
        ) or turn.commands
        latest = {*commands[-_COMMANDS_SHOWN:], *(call for call in commands if call.status == "running")}
        if hidden := len(turn.commands) - len(latest):
            rows.append(Row([Span(f"  … {counted(hidden, 'more command')}", "soft")], key))
        listed = (call for call in commands if call in latest)
        return rows + [
            Row(partial(call_line, call, scene, width, False, 2), f"call:card:{call.id}") for call in listed
        ]

    def open(self, key: str) -> Page | None:
        return opened(key, self.scene)

    def text(self, key: str) -> str:
        return text_of(key, self.scene)

    def data(self) -> Json:
        now = self.scene.now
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
                "edits": sum(bool(call.change) for call in turn.calls),
                "failures": turn.failures,
                "agent_ids": turn.agent_ids,
                "commands": [
                    {
                        "command": shown(call.subject, 4000),
                        "status": call.status,
                        "exit_code": call.exit_code,
                        "background": bool(call.task_id),
                        "agent_id": call.agent_id or None,
                        "duration_s": None
                        if (seconds := self.scene.session.elapsed_s(call, now)) is None
                        else round(seconds, 3),
                    }
                    for call in turn.commands
                ],
            }
            for turn in self.scene.session.turns
        ]
        return {"turns": turns}
