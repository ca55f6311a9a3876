"""Turns a past team into a prompt that builds it again."""

from collections import Counter, defaultdict

from ..config.model_names import model_label, plain_name
from ..state.codec import Json
from ..text.clean import summary
from ..text.numbers import counted
from .report import AgentLine, Report

_SAMPLES = 3  # Of each kind of worker's tasks.
_TASKS = 10
_ALIASES = ("opus", "sonnet", "haiku", "fable")


def _model(agent: AgentLine) -> str:
    """As the Agent tool takes it."""
    family = plain_name(agent.model).partition("-")[0]
    return family if family in _ALIASES else model_label(agent.model) or "inherit"


def _named(report: Report) -> list[AgentLine]:
    return [agent for agent in report.agents if agent.key.startswith("@")]


def _workers(report: Report) -> dict[tuple[str, str], list[AgentLine]]:
    """By model and type, the most numerous first."""
    groups = defaultdict[tuple[str, str], list[AgentLine]](list)
    for agent in report.agents:
        if not agent.key.startswith("@"):
            groups[_model(agent), "workflow" if agent.kind == "workflow" else agent.type].append(agent)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _samples(workers: list[AgentLine]) -> list[str]:
    told = (
        f"{each.name}: {each.asked}" if each.asked not in ("", each.name) else each.name for each in workers
    )
    return list(dict.fromkeys(summary(text, 300) for text in told))[:_SAMPLES]


def _quoted(text: str) -> list[str]:
    return [f"  > {line}".rstrip() for line in text.split("\n")] if text else []


def prompt(report: Report) -> str:
    lead, *roles = _named(report)
    workers = _workers(report)
    models = ", ".join(
        f"{count}x {model}" for model, count in Counter(map(_model, report.agents)).most_common()
    )
    called = "" if report.team.startswith("session-") else f', as "{report.team}"'
    opening = f"Build this team again{called}" if report.is_team else "Work this way again"
    parts = [
        [f"{opening}: {counted(len(report.agents), 'agent')} ({models})."],
        [
            f"You are {lead.name}, on {_model(lead)}." + (" You were asked:" if lead.asked else ""),
            *_quoted(lead.asked),
        ],
    ]
    if roles:
        parts.append(["Start each of these with the Agent tool, under its name and on its model:"])
    for agent in roles:
        kind = f", of type {agent.type}" if agent.type not in ("", "agent", "teammate") else ""
        role = f": {agent.role.rstrip('.')}" if agent.role else ""
        parts[-1] += [
            f"- {agent.name}, on {_model(agent)}{kind}{role}." + (" It was asked:" if agent.asked else "")
        ]
        parts[-1] += _quoted(agent.asked)
    if workers:
        parts.append(["Use workers without names for the rest:"])
    for (model, kind), group in workers.items():
        parts[-1] += [f"- {len(group)}x {model} ({kind}), for tasks such as:"]
        parts[-1] += [f"  - {sample}" for sample in _samples(group)]
    if report.tasks:
        tasks = (
            f"- {task.subject}" + (f" ({task.owner})" if task.owner else "") for task in report.tasks[:_TASKS]
        )
        parts.append(["Tasks of the last run, as examples:", *tasks])
    return "\n\n".join("\n".join(lines) for lines in parts)


def data(report: Report) -> Json:
    return {
        "team": report.team if report.is_team else None,
        "session_id": report.session_id,
        "roles": [
            {
                "name": agent.name,
                "kind": agent.kind,
                "model": agent.model or None,
                "type": agent.type or None,
                "description": agent.role or None,
                "asked": agent.asked or None,
            }
            for agent in _named(report)
        ],
        "workers": [
            {"model": model, "type": kind, "count": len(group), "sample_tasks": _samples(group)}
            for (model, kind), group in _workers(report).items()
        ],
        "tasks": [task.subject for task in report.tasks[:_TASKS]],
        "prompt": prompt(report),
    }
