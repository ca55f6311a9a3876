"""Who is working now, on what, and who started whom."""

from collections import Counter
from functools import partial
from itertools import groupby

from ...config.model_names import public_id
from ...model.agents import Agent
from ...model.calls import input_of
from ...state.codec import Json, string
from ...text.numbers import clock, counted, duration
from ...text.times import iso
from ..calls import agent_card, agent_time, agent_title
from ..details.opening import opened, text_of
from ..family import family_rows, origin_of, origins
from ..line import Line, Span, flowed, padded, shown, soft, spread
from ..page import BLANK, Key, Page, Row, Tab, chip
from ..widgets import STATUSES, cost, heading, note
from ..workflow_rows import workflow_rows

_RECENT = 12
_TREE_WIDTH = 84  # Any wider, and the eye loses the row.
_FILTERS = {"a": "all", "r": "running", "f": "failed"}


class AgentsTab(Tab):
    title, color = "Agents", "blue"
    _only = "all"
    _whole_tree = False

    def stamp(self) -> object:
        return self.scene.session.version, origins(self.scene).serial

    def own_keys(self) -> list[Key]:
        def choose(only: str, _selected: str) -> None:
            self._only = "all" if only == self._only else only

        def expand(_selected: str) -> None:
            self._whole_tree = not self._whole_tree

        filters = [Key(key, only, partial(choose, only), only != "all") for key, only in _FILTERS.items()]
        return [*filters, Key("x", "whole tree, or the latest", expand, hinted=False)]

    def _is_wanted(self, agent: Agent) -> bool:
        is_kind = self._only in ("all", agent.status)
        return is_kind and (
            not self.filter
            or self.matches(agent_title(agent), agent.type, agent.model_id, agent.phase, agent.status)
        )

    def rows(self, width: int) -> list[Row]:
        scene, everyone = self.scene, list(self.scene.session.agents.values())
        teammates = self._teammate_rows(width)
        if not everyone:
            return teammates or [BLANK, *note("No agents yet. When Claude starts one, it shows here.", width)]
        counts = Counter(agent.status for agent in everyone)
        tally = [
            Span(f"{glyph} {counts[status]} {status}", color)
            for status, (glyph, color) in STATUSES.items()
            if counts[status]
        ]
        chips = [chip(only, key, only == self._only, self.color) for key, only in _FILTERS.items()]
        rows = [Row(line) for line in flowed([*tally, chips], width, Span("  "))]
        agents = [agent for agent in everyone if self._is_wanted(agent)]
        if not agents:
            return [
                *rows,
                BLANK,
                *note("No agent matches." if self.filter else f"No agent is {self._only}.", width),
            ]
        newest = sorted(agents, key=lambda agent: (agent.status != "running", -agent.started_at))
        in_tree = newest if self._whole_tree else newest[:_RECENT]
        more = f"x {len(newest) - len(in_tree)} more" if len(in_tree) < len(newest) else ""
        root, *family = family_rows(
            in_tree, scene.session.transcripts.book.messages, scene, min(width, _TREE_WIDTH)
        )
        root = Row(spread(root.line(), [cost(scene.session.money.main)], min(width, _TREE_WIDTH)))
        rows += [*heading("Who started whom", width, more, "x"), root, *family]
        rows += self._timeline(sorted(newest[:_RECENT], key=lambda agent: agent.started_at), width)
        rows += workflow_rows(agents, scene, width)
        for title, is_running in (("Running", True), ("At rest", False)):
            cards = [
                each
                for each in newest
                if (each.status == "running") == is_running and (is_running or not each.run)
            ]
            rows += heading(title, width) if cards else []
            for agent in cards:
                rows += agent_card(agent, scene, width, f"agent:card:{agent.id}")
        return rows + teammates

    def _timeline(self, agents: list[Agent], width: int) -> list[Row]:
        scene, start = self.scene, agents[0].started_at
        label_width = min(28, width * 3 // 10)
        room = width - label_width - 7

        def length_s() -> float:
            return max(scene.now if agent.status == "running" else agent.last_at for agent in agents) - start

        def lane(agent: Agent) -> Line:
            cells, scale = [False] * room, room / max(length_s(), 0.001)
            for began, ended in agent.spans(scene.now):
                first = max(0, min(room - 1, int((began - start) * scale)))
                for index in range(first, max(first + 1, min(room, round((ended - start) * scale)))):
                    cells[index] = True
            color, press = STATUSES[agent.status][1], f"@agent:card:{agent.id}"
            drawn = [
                Span("━" * len(list(run)), color, press) if is_on else Span("·" * len(list(run)), "faint")
                for is_on, run in groupby(cells)
            ]
            label = padded([Span(agent_title(agent), "", press)], label_width)
            return [*label, Span(" "), *drawn, soft(f" {agent_time(agent, scene.now):>5}")]

        def title() -> Line:
            return heading("Timeline", width, f"{duration(length_s())} from {clock(start, scene.now)}")[
                1
            ].line()

        return [BLANK, Row(title), *(Row(partial(lane, agent)) for agent in agents)]

    def _teammates(self) -> list[tuple[str, str]]:
        launches = self.scene.session.transcripts.book.teammates
        return [(shown(string(input_of(call).get("name"))), shown(call.subject)) for call in launches]

    def _teammate_rows(self, width: int) -> list[Row]:
        rows = [Row([Span(f"◈ {name}", "purple"), Span(f" {task}")]) for name, task in self._teammates()]
        about = note("Each is a session of its own, and its cost is not in this one's.", width)
        return [*heading(f"{counted(len(rows), 'teammate')} in panes", width), *rows, *about] if rows else []

    def open(self, key: str) -> Page | None:
        return opened(key, self.scene)

    def text(self, key: str) -> str:
        return text_of(key, self.scene)

    def data(self) -> Json:
        session, defined = self.scene.session, origins(self.scene).value
        agents = [
            {
                "id": agent.id,
                "parent_id": agent.parent_id,
                "type": shown(agent.type),
                "name": shown(agent.meta.name) or None,
                "description": shown(agent.description),
                "status": agent.status,
                "model": _model(agent.model_id),
                "origin": origin_of(agent, defined) or None,
                "workflow": shown(agent.run.name or agent.run.id) if agent.run else None,
                "phase": shown(agent.phase) or None,
                "cost_usd": agent.tally.cost_usd,
                "unpriced_requests": agent.tally.unpriced,
                "tokens": agent.tally.tokens,
                "context_tokens": agent.context_tokens,
                "calls": len(agent.calls),
                "started_at": iso(agent.started_at),
                "worked_s": round(agent.elapsed_s(self.scene.now), 3),
            }
            for agent in session.agents.values()
        ]
        messages = [
            {
                "from": call.agent_id or None,
                "to": _recipient(session.recipient(call), call.target),
                "time": iso(call.at),
            }
            for call in session.transcripts.book.messages
        ]
        return {
            "agents": agents,
            "main_usd": session.money.main.cost_usd,
            "unattributed_usd": session.money.unattributed_usd,
            "cost_usd": session.money.cost_usd,
            "unpriced_models": list(map(shown, session.money.unpriced_models)),
            "messages": messages,
            "teammates": [{"name": name, "description": task} for name, task in self._teammates()],
        }


def _model(model_id: str) -> str | None:
    return shown(public_id(model_id)) or None


def _recipient(agent_id: str | None, named: str) -> str | None:
    return shown(named) if agent_id is None else agent_id or None
