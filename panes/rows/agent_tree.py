"""The tree of who started whom, with the messages between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

from ...sessions.detail.agents import Agent
from ...sessions.detail.records import MAIN, ToolCall
from ..background import Outcome
from ..page_data import PageData
from ..ui.line import Line, Span, shown, soft, spread, width_of
from ..ui.page import Row
from ..ui.widgets import mark
from .calls import agent_title, who

_MAX_INDENT = 8
_USUAL = ("built-in", "workflow", "team")  # Origins that are dropped if the task needs the room.


def origins(data: PageData) -> Outcome[dict[str, str]]:
    types = frozenset(agent.type for agent in data.session.agents.values() if not agent.meta.built_in)
    session = data.session
    find = session.setup.agent_origins
    return data.background.get("origins", types, lambda _: find() if types else {})


def origin_of(agent: Agent, defined: dict[str, str] | None) -> str:
    """Where the agent's definition comes from; empty if unknown."""
    if agent.workflow or agent.type == "teammate":
        return "workflow" if agent.workflow else "team"
    if agent.meta.built_in:
        return "built-in"
    return (defined or {}).get(agent.type) or ("plugin" if ":" in agent.type else "")


def _agent_line(agent: Agent, branch: str, width: int, defined: dict[str, str] | None) -> Line:
    left = [Span(branch, "faint"), mark(agent.status), Span(agent_title(agent))]
    origin = origin_of(agent, defined)
    kind = "" if agent.workflow or agent.type == "teammate" else shown(agent.type)
    right = [soft(f"{kind} "), Span(origin, "cyan")]
    while right and width_of([*left, *right]) >= width and (len(right) > 1 or origin in _USUAL):
        del right[0]
    return spread(left, right, width)


def _phase_line(agents: list[Agent], branch: str, width: int) -> Line:
    first, done = agents[0], sum(agent.status == "done" for agent in agents)
    title = f"{first.workflow.name if first.workflow else ''} › {first.phase}".strip(" ›") or "workflow"
    left = [Span(branch, "faint"), Span(f"◈ {shown(title)}", "purple")]
    return spread(left, [soft(f"{done}/{len(agents)}")], width)


def agent_tree_rows(
    chosen: Iterable[Agent], sent: Iterable[ToolCall], data: PageData, width: int
) -> list[Row]:
    """The chosen agents and their ancestors. A workflow's agents are grouped by phase."""
    session, defined = data.session, origins(data).value
    members: dict[str, Agent] = {}
    for agent in chosen:
        while agent and agent.id not in members:
            members[agent.id], agent = agent, session.agents.get(agent.parent_id or "")
    children: dict[str, dict[str, Agent | list[Agent]]] = defaultdict(dict)
    for agent in sorted(members.values(), key=lambda agent: agent.started_at):
        parent = agent.parent_id or MAIN
        if agent.workflow:
            phase = f"{agent.workflow.id} {agent.phase}"
            group = children[parent].setdefault(phase, [])
            assert isinstance(group, list)
            group.append(agent)
            parent = phase
        children[parent][agent.id] = agent
    messages: dict[str, Counter[str]] = defaultdict(Counter)
    for message in sent:
        recipient = session.recipient(message)
        if recipient in (None, MAIN) or recipient in members:
            label = shown(message.target) if recipient is None else who(recipient, data)
            messages[message.agent_id][label] += 1

    rows = [Row([Span("✦ ", "orange"), Span(who(MAIN, data))])]
    pending: list[tuple[str, Agent | list[Agent] | None, str, str]] = [(MAIN, None, "", "")]
    while pending:
        name, node, branch, stem = pending.pop()
        if isinstance(node, Agent):
            rows.append(Row(partial(_agent_line, node, branch, width, defined), f"agent:tree:{name}"))
        elif node:
            rows.append(Row(_phase_line(node, branch, width)))
        below = list(children[name].items())
        indent = Span(f"{stem}{'│' if below else ' '} ", "faint")
        for recipient, count in messages[name].items():
            rows.append(Row([indent, Span(f"✉ {count} → ", "pink"), soft(recipient)]))
        stem = stem[-2 * _MAX_INDENT :]
        for index, (child, each) in enumerate(reversed(below)):
            fork, trunk = ("├─", "│ ") if index else ("└─", "  ")
            pending.append((child, each, stem + fork, stem + trunk))
    return rows
