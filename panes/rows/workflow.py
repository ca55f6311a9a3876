"""A workflow's card in the Agents tab: its phases, and a line for each of their agents."""

from functools import partial

from ...cost.tally import total
from ...sessions.detail.agents import Agent
from ...text.numbers import counted, duration, tokens
from ..page_data import PageData
from ..ui.line import GAP, Line, Span, joined, shown, soft, spread
from ..ui.page import Row
from ..ui.widgets import heading, mark, status_word
from .calls import agent_model, agent_title, time_of
from .figures import cost


def _agent_line(agent: Agent, data: PageData, width: int) -> Line:
    used, spent = tokens(agent.tally.tokens) if agent.tally.requests else "", cost(agent.tally)
    figures = [Span(agent_model(agent), "purple"), soft(f" {used:>5}")] if width >= 52 else []
    figures += [spent._replace(text=f" {spent.text:>6}"), soft(f" {time_of(agent, data.now):>5}")]
    return spread([GAP, mark(agent.status), Span(agent_title(agent))], figures, width)


def _summary(agents: list[Agent], data: PageData, width: int) -> Line:
    running = sum(agent.status == "running" for agent in agents)
    tally = total(agent.tally for agent in agents)
    end = data.now if running else max(agent.last_at for agent in agents)
    figures = [
        soft(counted(len(agents), "agent")),
        Span(f"{running} running" if running else "", "blue"),
        cost(tally),
        soft(duration(end - agents[0].started_at)),
        soft(f"{tokens(tally.tokens)} tokens"),
    ]
    return joined(figures, width)


def workflow_rows(wanted: list[Agent], data: PageData, width: int) -> list[Row]:
    """The newest workflow first. The figures cover all its agents, but only the wanted agents are listed."""
    workflows = {agent.workflow.id: list[Agent]() for agent in reversed(wanted) if agent.workflow}
    for agent in data.session.agents.values():
        if agent.workflow and agent.workflow.id in workflows:
            workflows[agent.workflow.id].append(agent)
    rows, listed = list[Row](), set(wanted)
    for agents in workflows.values():
        workflow = agents[0].workflow
        assert workflow
        rows += heading(f"Workflow {shown(workflow.name or workflow.id, 60)}", width, shown(workflow.status))
        rows.append(Row(partial(_summary, agents, data, width)))
        for phase in dict.fromkeys([*workflow.phases, *(agent.phase for agent in agents)]):
            members = [agent for agent in agents if agent.phase == phase]
            done = sum(agent.status == "done" for agent in members)
            blocks = [status_word(agent.status, "■") for agent in members[: width // 3]]
            progress = [*blocks, soft(f" {done}/{len(members)}")] if members else [soft("not begun")]
            rows.append(Row(spread([Span(f"◈ {shown(phase) or 'Agents'}", "purple")], progress, width)))
            for agent in filter(listed.__contains__, members):
                rows.append(Row(partial(_agent_line, agent, data, width), f"agent:run:{agent.id}"))
    return rows
