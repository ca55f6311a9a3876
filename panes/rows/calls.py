"""Tool calls and agent cards, drawn the same way on every page."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from ...config.model_names import model_label
from ...sessions.detail.agents import Agent
from ...sessions.detail.records import ToolCall
from ...sessions.detail.turns import Turn
from ...text.folders import with_relative_paths
from ...text.numbers import counted, duration, tokens
from ..page_data import PageData
from ..ui.line import GAP, Line, Span, joined, shown, soft, spread
from ..ui.page import Row
from ..ui.widgets import STATUSES, bars, line_counts, mark, status_word, took
from .figures import cost

CARD_IN_ONE_LINE = 84  # From this width on, a card's figures fit in one line.


def subject(call: ToolCall, data: PageData) -> str:
    """The tool call's command or path, without the project's folder, which would fill the line."""
    command = call.subject.removeprefix(f"cd {data.root.rstrip('/')} && ")
    return shown(with_relative_paths(command, data.root))


def tool_name(tool: str) -> str:
    return shown(tool.removeprefix("mcp__").replace("__", " "))


def who(agent_id: str, data: PageData) -> str:
    agent = data.session.agents.get(agent_id)
    otherwise = "an agent" if agent_id else data.session.watcher.ref.client.speaker
    return shown(agent.meta.name or agent.description) if agent else otherwise


def agent_link(label: str, agent_id: str | None, data: PageData) -> Span | None:
    return Span(f"{label} {who(agent_id, data)}", "blue", f"@agent::{agent_id}") if agent_id else None


def outcome(call: ToolCall) -> Span:
    """The tool call's result in words, where its mark does not say enough."""
    color = STATUSES[call.status][1]
    if call.exit_code is not None:
        return Span(f"exit {call.exit_code}", "soft" if call.status == "done" else color)
    if call.status == "running":
        return Span("background" if call.task_id else "", color)
    return Span("" if call.status == "done" else call.status, color)


def call_line(call: ToolCall, data: PageData, width: int, named: bool = True, indent: int = 0) -> Line:
    name = [Span(f"{tool_name(call.tool)} ", "purple")] if named else []
    elapsed_s = data.session.elapsed_s(call, data.now)
    elapsed = duration(elapsed_s) if call.status == "running" and elapsed_s is not None else took(elapsed_s)
    said = [outcome(call)] if width >= 40 or call.status != "done" else []
    said = [Span("waiting", "amber")] if data.session.is_asking(call) else said
    said = [Span("held", "red")] if data.session.is_held(call, data.now) else said
    gap = Span("  " if width >= 44 else " ")
    right = joined([line_counts(call.added, call.removed), said, soft(elapsed)], width, gap)
    return spread([Span(" " * indent), mark(call.status), *name, Span(subject(call, data))], right, width)


def call_rows(
    calls: Iterable[ToolCall], data: PageData, width: int, section: str, named: bool = True
) -> list[Row]:
    return [Row(partial(call_line, call, data, width, named), f"call:{section}:{call.id}") for call in calls]


def tool_bars(uses: Counter[str], width: int, most: int = 12) -> list[Row]:
    counts = uses.most_common(most)
    return bars({tool_name(tool): (count, f"{count:,}") for tool, count in counts}, width, "purple")


def agent_model(agent: Agent) -> str:
    model = agent.model_id or agent.meta.model
    return shown(model_label(model)) if model else ""


def agent_title(agent: Agent) -> str:
    return shown(f"{agent.meta.name}: {agent.description}" if agent.meta.name else agent.description)


def time_of(work: Agent | Turn, now: float) -> str:
    return (duration if work.status == "running" else took)(work.elapsed_s(now))


def agent_facts(agent: Agent) -> list[Span]:
    """Three facts on what the agent is and costs, then three on what it has done."""
    count = sum(len(run.calls) for run in agent.runs)
    return [
        cost(agent.tally),
        Span(agent_model(agent), "purple"),
        soft(shown(agent.phase or agent.type)),
        soft(f"ctx {tokens(agent.context_tokens)}" if agent.context_tokens else ""),
        soft(counted(count, "call")),
        soft(f"{tokens(agent.tally.tokens)} tokens" if agent.tally.requests else ""),
    ]


def agent_card(agent: Agent, data: PageData, width: int, key: str) -> list[Row]:
    def title() -> Line:
        status = "" if agent.status in ("running", "done") else f"{agent.status} "
        right = [status_word(agent.status, status), soft(time_of(agent, data.now))]
        return spread([mark(agent.status), Span(agent_title(agent), "bold")], right, width)

    def figures(part: slice) -> Line:
        return [GAP, *joined(agent_facts(agent)[part], width - 2)]

    def activity() -> Line:
        call = agent.current_call
        if call and call.status == "running":
            return call_line(call, data, width, indent=2)
        after = f", after {tool_name(call.tool)} {subject(call, data)}" if call else ""
        return [Span("  ▸ ", "blue"), soft(f"thinking{after}")]

    parts = [slice(6)] if width >= CARD_IN_ONE_LINE else [slice(3), slice(3, 6)]
    rows = [Row(title, key), *(Row(partial(figures, part), key) for part in parts)]
    return [*rows, Row(activity, key)] if agent.status == "running" else rows
