"""What has changed between two reports, as lines for a log."""

from collections.abc import Iterator

from ..config.model_names import model_label
from ..text.numbers import cost_label, tokens
from . import labels
from .report import Report


def changes(before: Report, after: Report) -> Iterator[str]:
    agents = {agent.key: (agent.word, agent.starts) for agent in before.agents}
    for agent in after.agents:
        if agents.get(agent.key) != (agent.word, agent.starts):
            model = f" ({model_label(agent.model)})" if agent.model else ""
            cost = cost_label(agent.cost_usd, agent.unpriced)
            yield f"agent {labels.name(agent)}{model}: {agent.word}" + (f", {cost}" if cost else "")
    tasks = {task.id: task for task in before.tasks}
    for task in after.tasks:
        if tasks.get(task.id) != task:
            owner = f", {task.owner}" if task.owner else ""
            yield f"task #{task.id} {task.subject}: {labels.task_status(task)}{owner}"
    for message in after.messages:
        if message not in before.messages:
            yield f"message {message.sender} -> {message.recipient}: {message.text}"
    known = set(before.alerts)
    yield from (f"alert {alert.text}" for alert in after.alerts if alert not in known)


def totals(report: Report) -> str:
    budget = f"{report.budget.title} {labels.budget(report.budget)}" if report.budget else ""
    facts = (f"{tokens(report.tokens)} tokens", labels.burn(report), budget, labels.time_left(report))
    return ", ".join([f"total {labels.total(report) or 'unknown'}", *filter(None, facts)])
