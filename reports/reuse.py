"""Turns a past team into a prompt that builds it again."""

from collections import Counter, defaultdict

from ..clients.facts import usual_team
from ..config.model_names import model_label, plain_name
from ..state.codec import Json
from ..text.clean import summary
from ..text.numbers import counted
from .report import AgentLine, Report

_SAMPLES = 3  # So many sample tasks are given for each kind of worker.
_TASKS = 10
_ALIASES = ("opus", "sonnet", "haiku", "fable")


def _model(agent: AgentLine) -> str:
    """The agent's model, named as the Agent tool accepts it."""
    family = plain_name(agent.model).partition("-")[0]
    return family if family in _ALIASES else model_label(agent.model) or "inherit"


def _named(report: Report) -> list[AgentLine]:
    return [agent for agent in report.agents if agent.key.startswith("@")]


def _workers(report: Report) -> dict[tuple[str, str], list[AgentLine]]:
    """The unnamed agents by model and type, the largest group first."""
    groups = defaultdict[tuple[str, str], list[AgentLine]](list)
    for agent in report.agents:
        if not agent.key.startswith("@"):
            groups[_model(agent), "workflow" if agent.kind == "workflow" else agent.type].append(agent)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _samples(workers: list[AgentLine]) -> list[str]:
    tasks = (each.name if each.asked in ("", each.name) else f"{each.name}: {each.asked}" for each in workers)
    return list(dict.fromkeys(summary(text, 300) for text in tasks))[:_SAMPLES]


def _with_request(line: str, subject: str, asked: str) -> list[str]:
    quoted = (f"  > {each}".rstrip() for each in asked.split("\n"))
    return [f"{line} {subject} asked:", *quoted] if asked else [line]


def prompt(report: Report) -> str:
    lead, *roles = _named(report)
    workers = _workers(report)
    counts = Counter(map(_model, report.agents))
    models = ", ".join(f"{count}x {model}" for model, count in counts.most_common())
    called = "" if report.team.startswith(usual_team("")) else f', as "{report.team}"'
    opening = f"Build this team again{called}" if report.is_team else "Work this way again"
    parts = [
        [f"{opening}: {counted(len(report.agents), 'agent')} ({models})."],
        _with_request(f"You are {lead.name}, on {_model(lead)}.", "You were", lead.asked),
    ]
    if roles:
        parts.append(["Start each of these with the Agent tool, under its name and on its model:"])
    for agent in roles:
        kind = f", of type {agent.type}" if agent.type not in ("", "agent", "teammate") else ""
        role = f": {agent.role.rstrip('.')}" if agent.role else ""
        parts[-1] += _with_request(f"- {agent.name}, on {_model(agent)}{kind}{role}.", "It was", agent.asked)
    if workers:
        parts.append(["Use workers without names for the rest:"])
    for (model, kind), group in workers.items():
        parts[-1] += [f"- {len(group)}x {model} ({kind}), for tasks such as:"]
        parts[-1] += [f"  - {sample}" for sample in _samples(group)]
    if report.tasks:
        parts.append(["Tasks of the last run, as examples:"])
    for task in report.tasks[:_TASKS]:
        parts[-1].append(f"- {task.subject}" + (f" ({task.owner})" if task.owner else ""))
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
