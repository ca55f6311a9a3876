"""A workflow's card in the Agents tab: its phases, and a line for each of their agents."""

from functools import partial

from ..model.agents import Agent
from ..model.requests import total
from ..text.numbers import counted, duration, tokens
from .calls import agent_model, agent_time, agent_title
from .line import Line, Span, joined, shown, soft, spread
from .page import Row
from .scene import Scene
from .widgets import STATUSES, cost, heading, mark


def _agent_line(agent: Agent, scene: Scene, width: int) -> Line:
    used, spent = tokens(agent.tally.tokens) if agent.tally.requests else "", cost(agent.tally)
    figures = [Span(agent_model(agent), "purple"), soft(f" {used:>5}")] if width >= 52 else []
    figures += [spent._replace(text=f" {spent.text:>6}"), soft(f" {agent_time(agent, scene.now):>5}")]
    return spread([Span("  "), mark(agent.status), Span(agent_title(agent))], figures, width)


def _summary(agents: list[Agent], scene: Scene, width: int) -> Line:
    running = sum(agent.status == "running" for agent in agents)
    tally = total(agent.tally for agent in agents)
    end = scene.now if running else max(agent.last_at for agent in agents)
    figures = [
        soft(counted(len(agents), "agent")),
        Span(f"{running} running" if running else "", "blue"),
        cost(tally),
    ]
    return joined(
        [*figures, soft(duration(end - agents[0].started_at)), soft(f"{tokens(tally.tokens)} tokens")], width
    )


def workflow_rows(wanted: list[Agent], scene: Scene, width: int) -> list[Row]:
    """The newest run first. Its figures are of all its agents, and its lines of those that are wanted."""
    runs: dict[str, list[Agent]] = {agent.run.id: [] for agent in reversed(wanted) if agent.run}
    for agent in scene.session.agents.values():
        if agent.run and agent.run.id in runs:
            runs[agent.run.id].append(agent)
    rows, listed = list[Row](), set(wanted)
    for agents in runs.values():
        run = agents[0].run
        assert run
        rows += heading(f"Workflow {shown(run.name or run.id, 60)}", width, shown(run.status))
        rows.append(Row(partial(_summary, agents, scene, width)))
        for phase in dict.fromkeys([*run.phases, *(agent.phase for agent in agents)]):
            members = [agent for agent in agents if agent.phase == phase]
            done = sum(agent.status == "done" for agent in members)
            blocks = [Span("■", STATUSES[agent.status][1]) for agent in members[: width // 3]]
            progress = [*blocks, soft(f" {done}/{len(members)}")] if members else [soft("not begun")]
            rows.append(Row(spread([Span(f"◈ {shown(phase) or 'Agents'}", "purple")], progress, width)))
            rows += [
                Row(partial(_agent_line, each, scene, width), f"agent:run:{each.id}")
                for each in members
                if each in listed
            ]
    return rows
