"""The tree of who started whom, with the messages between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

from ..model.agents import Agent
from ..model.inventory import agent_origins
from ..model.records import MAIN, Call
from .background import Outcome
from .calls import agent_title, who
from .line import Line, Span, shown, soft, spread, width_of
from .page import Row
from .scene import Scene
from .widgets import mark

_MAX_INDENT = 8
_USUAL = ("built-in", "workflow", "team")  # Origins that give way to the task.


def origins(scene: Scene) -> Outcome[dict[str, str]]:
    types = frozenset(agent.type for agent in scene.session.agents.values() if not agent.meta.built_in)
    return scene.background.get("origins", types, lambda _: agent_origins(scene.setup()) if types else {})


def origin_of(agent: Agent, defined: dict[str, str] | None) -> str:
    """Where its definition comes from. Empty when that is not known."""
    if agent.run or agent.type == "teammate":
        return "workflow" if agent.run else "team"
    if agent.meta.built_in:
        return "built-in"
    usual = "built-in" if agent.type in ("general-purpose", "Explore", "Plan", "fork", "claude") else ""
    return (defined or {}).get(agent.type) or ("plugin" if ":" in agent.type else usual)


def _agent_line(agent: Agent, scene: Scene, branch: str, width: int, defined: dict[str, str] | None) -> Line:
    left = [Span(branch, "faint"), mark(agent.status), Span(agent_title(agent))]
    origin = origin_of(agent, defined)
    kind = "" if agent.run or agent.type == "teammate" else shown(agent.type)
    right = [soft(f"{kind} "), Span(origin, "cyan")]
    while right and width_of([*left, *right]) >= width and (len(right) > 1 or origin in _USUAL):
        del right[0]
    return spread(left, right, width)


def family_rows(chosen: Iterable[Agent], sent: Iterable[Call], scene: Scene, width: int) -> list[Row]:
    """Those chosen, and whoever started them. A workflow's phases stand between it and its agents."""
    session, defined = scene.session, origins(scene).value
    members: dict[str, Agent] = {}
    for agent in chosen:
        while agent and agent.id not in members:
            members[agent.id], agent = agent, session.agents.get(agent.parent_id or "")
    children: dict[str, dict[str, Agent | list[Agent]]] = defaultdict(dict)
    for agent in sorted(members.values(), key=lambda agent: agent.started_at):
        parent = agent.parent_id or MAIN
        if agent.run:
            phase = f"{agent.run.id} {agent.phase}"
            group = children[parent].setdefault(phase, [])
            assert isinstance(group, list)
            group.append(agent)
            parent = phase
        children[parent][agent.id] = agent
    messages: dict[str, Counter[str]] = defaultdict(Counter)
    for message in sent:
        recipient = session.recipient(message)
        if recipient in (None, MAIN) or recipient in members:
            messages[message.agent_id][
                shown(message.target) if recipient is None else who(recipient, scene)
            ] += 1

    rows = [Row([Span("✦ ", "orange"), Span("Claude")])]
    pending: list[tuple[str, Agent | list[Agent] | None, str, str]] = [(MAIN, None, "", "")]
    while pending:
        name, node, branch, stem = pending.pop()
        if isinstance(node, Agent):
            rows.append(Row(partial(_agent_line, node, scene, branch, width, defined), f"agent:tree:{name}"))
        elif node:
            done = sum(agent.status == "done" for agent in node)
            title = shown(
                f"{node[0].run.name if node[0].run else ''} › {node[0].phase}".strip(" ›") or "workflow"
            )
            rows.append(
                Row(
                    spread(
                        [Span(branch, "faint"), Span(f"◈ {title}", "purple")],
                        [soft(f"{done}/{len(node)}")],
                        width,
                    )
                )
            )
        below = list(children[name].items())
        for recipient, count in messages[name].items():
            rows.append(
                Row(
                    [
                        Span(f"{stem}{'│' if below else ' '} ", "faint"),
                        Span(f"✉ {count} → ", "pink"),
                        soft(recipient),
                    ]
                )
            )
        stem = stem[-2 * _MAX_INDENT :]
        for index, (child, each) in reversed(list(enumerate(below))):
            is_last = index == len(below) - 1
            pending.append(
                (child, each, stem + ("└─" if is_last else "├─"), stem + ("  " if is_last else "│ "))
            )
    return rows
