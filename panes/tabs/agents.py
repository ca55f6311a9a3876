"""The Agents tab: who is working now, on what, and who started whom."""

from functools import partial
from itertools import groupby

from ...config.model_names import public_id
from ...sessions.detail.agents import Agent
from ...state.codec import Json
from ...text.numbers import clock, counted, duration
from ...text.times import iso
from ..details.routing import RoutingTab
from ..rows.agent_tree import agent_tree_rows, origin_of, origins
from ..rows.calls import agent_card, agent_title, time_of
from ..rows.figures import cost
from ..rows.workflow import workflow_rows
from ..ui.line import GAP, Line, Span, padded, shown, soft, spread
from ..ui.page import BLANK, Key, Row, chip
from ..ui.widgets import STATUSES, facts, heading, heading_line, note, placeholder, status_counts

_RECENT = 12
_TREE_WIDTH = 84  # Any wider, and the eye loses the row.
_FILTERS = {"a": "all", "r": "running", "f": "failed"}


class AgentsTab(RoutingTab):
    color = "blue"
    _only = "all"

    def stamp(self) -> object:
        return self.session.version, origins(self.data).serial

    def own_keys(self) -> list[Key]:
        def choose(only: str, _selected: str) -> None:
            self._only = "all" if only == self._only else only

        filters = [Key(key, only, partial(choose, only), only != "all") for key, only in _FILTERS.items()]
        return [*filters, Key("x", "whole tree, or the latest", self.toggle_all, hinted=False)]

    def _is_wanted(self, agent: Agent) -> bool:
        return self._only in ("all", agent.status) and (
            not self.filter
            or self.matches(agent_title(agent), agent.type, agent.model_id, agent.phase, agent.status)
        )

    def rows(self, width: int) -> list[Row]:
        data, everyone = self.data, list(self.session.agents.values())
        teammates = self._teammate_rows(width)
        if not everyone:
            speaker = self.session.watcher.ref.client.speaker
            return teammates or placeholder(
                f"No agents yet. When {speaker} starts one, it shows here.", width
            )
        tally = status_counts((agent.status for agent in everyone), STATUSES)
        chips = [chip(only, key, only == self._only, self.color) for key, only in _FILTERS.items()]
        rows = facts([*tally, chips], width, GAP)
        agents = [agent for agent in everyone if self._is_wanted(agent)]
        if not agents:
            why = "No agent matches." if self.filter else f"No agent is {self._only}."
            return rows + placeholder(why, width)
        newest = sorted(agents, key=lambda agent: (agent.status != "running", -agent.started_at))
        in_tree = newest if self.shows_all else newest[:_RECENT]
        more = f"x {len(newest) - len(in_tree)} more" if len(in_tree) < len(newest) else ""
        tree_width = min(width, _TREE_WIDTH)
        root, *branches = agent_tree_rows(in_tree, self.tool_calls.messages, data, tree_width)
        root = Row(spread(root.line(), [cost(self.session.cost.main)], tree_width))
        rows += [*heading("Who started whom", width, more, "x"), root, *branches]
        rows += self._timeline(sorted(newest[:_RECENT], key=lambda agent: agent.started_at), width)
        rows += workflow_rows(agents, data, width)
        running = [agent for agent in newest if agent.status == "running"]
        at_rest = [agent for agent in newest if agent.status != "running" and not agent.workflow]
        for title, cards in (("Running", running), ("At rest", at_rest)):
            rows += heading(title, width) if cards else []
            for agent in cards:
                rows += agent_card(agent, data, width, f"agent:card:{agent.id}")
        return rows + teammates

    def _timeline(self, agents: list[Agent], width: int) -> list[Row]:
        data, start = self.data, agents[0].started_at
        label_width = min(28, width * 3 // 10)
        room = width - label_width - 7

        def length_s() -> float:
            return max(data.now if agent.status == "running" else agent.last_at for agent in agents) - start

        def lane(agent: Agent) -> Line:
            cells, scale = [False] * room, room / max(length_s(), 0.001)
            for began, ended in agent.spans(data.now):
                first = max(0, min(room - 1, int((began - start) * scale)))
                for index in range(first, max(first + 1, min(room, round((ended - start) * scale)))):
                    cells[index] = True
            color, press = STATUSES[agent.status][1], f"@agent:card:{agent.id}"
            drawn = [
                Span("━" * len(list(run)), color, press) if is_on else Span("·" * len(list(run)), "faint")
                for is_on, run in groupby(cells)
            ]
            label = padded([Span(agent_title(agent), "", press)], label_width)
            return [*label, Span(" "), *drawn, soft(f" {time_of(agent, data.now):>5}")]

        def title() -> Line:
            return heading_line("Timeline", width, f"{duration(length_s())} from {clock(start, data.now)}")

        return [BLANK, Row(title), *(Row(partial(lane, agent)) for agent in agents)]

    def _teammates(self) -> list[tuple[str, str]]:
        launches = self.tool_calls.teammates
        return [(shown(call.input().agent_name), shown(call.subject)) for call in launches]

    def _teammate_rows(self, width: int) -> list[Row]:
        rows = [Row([Span(f"◈ {name}", "purple"), Span(f" {task}")]) for name, task in self._teammates()]
        about = note("Each is a session of its own, and its cost is not in this one's.", width)
        return [*heading(f"{counted(len(rows), 'teammate')} in panes", width), *rows, *about] if rows else []

    def to_json(self) -> Json:
        session, defined = self.session, origins(self.data).value
        agents = [
            {
                "id": agent.id,
                "parent_id": agent.parent_id,
                "type": shown(agent.type),
                "name": shown(agent.meta.name) or None,
                "description": shown(agent.description),
                "status": agent.status,
                "model": shown(public_id(agent.model_id)) or None,
                "origin": origin_of(agent, defined) or None,
                "workflow": shown(agent.workflow.name or agent.workflow.id) if agent.workflow else None,
                "phase": shown(agent.phase) or None,
                "cost_usd": agent.tally.cost_usd,
                "unpriced_requests": agent.tally.unpriced,
                "tokens": agent.tally.tokens,
                "context_tokens": agent.context_tokens,
                "calls": len(agent.calls),
                "started_at": iso(agent.started_at),
                "worked_s": round(agent.elapsed_s(self.data.now), 3),
            }
            for agent in session.agents.values()
        ]
        messages = [
            {
                "from": call.agent_id or None,
                "to": _recipient(session.recipient(call), call.target),
                "time": iso(call.at),
            }
            for call in self.tool_calls.messages
        ]
        return {
            "agents": agents,
            "main_usd": session.cost.main.cost_usd,
            "unattributed_usd": session.cost.unattributed_usd,
            "cost_usd": session.cost.cost_usd,
            "unpriced_models": list(map(shown, session.cost.unpriced_models)),
            "messages": messages,
            "teammates": [{"name": name, "description": task} for name, task in self._teammates()],
        }


def _recipient(agent_id: str | None, named: str) -> str | None:
    return shown(named) if agent_id is None else agent_id or None
