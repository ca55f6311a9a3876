"""How a tool's call, a list of them and an agent read on any page."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from ..config.model_names import model_label
from ..model.agents import Agent
from ..model.records import Call
from ..text.folders import with_relative_paths
from ..text.numbers import counted, duration, tokens
from .line import Line, Span, joined, shown, soft, spread
from .page import Row
from .scene import Scene
from .widgets import STATUSES, bars, cost, line_counts, mark, took

_CARD_IN_ONE_LINE = 84


def subject(call: Call, scene: Scene) -> str:
    """Without the project's folder, which would fill the line."""
    command = call.subject.removeprefix(f"cd {scene.root.rstrip('/')} && ")
    return shown(with_relative_paths(command, scene.root))


def tool_name(tool: str) -> str:
    return shown(tool.removeprefix("mcp__").replace("__", " "))


def who(agent_id: str, scene: Scene) -> str:
    agent = scene.session.agents.get(agent_id)
    return shown(agent.meta.name or agent.description) if agent else "an agent" if agent_id else "Claude"


def outcome(call: Call) -> Span:
    """In words, where the mark is not the whole story."""
    color = STATUSES[call.status][1]
    if call.exit_code is not None:
        return Span(f"exit {call.exit_code}", "soft" if call.status == "done" else color)
    if call.status == "running":
        return Span("background" if call.task_id else "", color)
    return Span("" if call.status == "done" else call.status, color)


def call_line(call: Call, scene: Scene, width: int, named: bool = True, indent: int = 0) -> Line:
    name = [Span(f"{tool_name(call.tool)} ", "purple")] if named else []
    elapsed_s = scene.session.elapsed_s(call, scene.now)
    elapsed = duration(elapsed_s) if call.status == "running" and elapsed_s is not None else took(elapsed_s)
    said = [outcome(call)] if width >= 40 or call.status != "done" else []
    said = [Span("waiting", "amber")] if scene.session.is_asking(call) else said
    said = [Span("held", "red")] if scene.session.is_held(call, scene.now) else said
    right = joined(
        [line_counts(call.added, call.removed), said, soft(elapsed)],
        width,
        Span("  " if width >= 44 else " "),
    )
    return spread([Span(" " * indent), mark(call.status), *name, Span(subject(call, scene))], right, width)


def call_rows(calls: Iterable[Call], scene: Scene, width: int, section: str, named: bool = True) -> list[Row]:
    return [Row(partial(call_line, call, scene, width, named), f"call:{section}:{call.id}") for call in calls]


def tool_bars(uses: Counter[str], width: int, most: int = 12) -> list[Row]:
    counts = uses.most_common(most)
    return bars({tool_name(tool): (count, f"{count:,}") for tool, count in counts}, width, "purple")


def agent_model(agent: Agent) -> str:
    model = agent.model_id or agent.meta.model
    return shown(model_label(model)) if model not in ("", "inherit") else ""


def agent_title(agent: Agent) -> str:
    return shown(f"{agent.meta.name}: {agent.description}" if agent.meta.name else agent.description)


def agent_time(agent: Agent, now: float) -> str:
    return (duration if agent.status == "running" else took)(agent.elapsed_s(now))


def agent_facts(agent: Agent) -> list[Span]:
    """What it is, and then what it has done."""
    count = sum(len(stretch.calls) for stretch in agent.stretches)
    return [
        cost(agent.tally),
        Span(agent_model(agent), "purple"),
        soft(shown(agent.phase or agent.type)),
        soft(f"ctx {tokens(agent.context_tokens)}" if agent.context_tokens else ""),
        soft(counted(count, "call")),
        soft(f"{tokens(agent.tally.tokens)} tokens" if agent.tally.requests else ""),
    ]


def agent_card(agent: Agent, scene: Scene, width: int, key: str) -> list[Row]:
    def title() -> Line:
        status = "" if agent.status in ("running", "done") else f"{agent.status} "
        right = [Span(status, STATUSES[agent.status][1]), soft(agent_time(agent, scene.now))]
        return spread([mark(agent.status), Span(agent_title(agent), "bold")], right, width)

    def figures(part: slice) -> Line:
        return [Span("  "), *joined(agent_facts(agent)[part], width - 2)]

    def doing() -> Line:
        call = agent.doing
        if call and call.status == "running":
            return call_line(call, scene, width, indent=2)
        after = f", after {tool_name(call.tool)} {subject(call, scene)}" if call else ""
        return [Span("  ▸ ", "blue"), soft(f"thinking{after}")]

    parts = [slice(6)] if width >= _CARD_IN_ONE_LINE else [slice(3), slice(3, 6)]
    rows = [Row(title, key), *(Row(partial(figures, part), key) for part in parts)]
    return [*rows, Row(doing, key)] if agent.status == "running" else rows
