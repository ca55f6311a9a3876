"""A report to paste into a pull request or a document."""

import time

from ..config.model_names import model_label
from ..text.markdown import escaped
from ..text.numbers import cost_label, duration, tokens
from . import labels
from .report import Report

HEADING = "# Cockpit report: "


def _table(titles: list[str], rows: list[list[str]], right: int = 0) -> list[str]:
    """The last `right` columns hold figures."""
    rule = ["---"] * (len(titles) - right) + ["---:"] * right
    return [f"| {' | '.join(row)} |" for row in (titles, rule, *rows)]


def _moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))


def markdown(report: Report) -> str:
    total = labels.total(report)
    facts = {
        "Project": escaped(report.project),
        "Title": escaped(report.title),
        "Session": escaped(report.session_id),
        "Started": _moment(report.started_at) if report.started_at else "",
        "Running for" if report.is_live else "Ran for": duration(report.elapsed_s),
        "Cost": total or "unknown",
        "Agents": f"{len(report.agents)}, with {tokens(report.tokens)} tokens",
        "Budget": report.budget and labels.budget(report.budget),
        "Not held" if report.passes else "Held": report.release
        and escaped(f"{report.held_for}. To go on: {report.release}"),
    }
    agents = [
        [
            escaped(labels.name(agent)),
            agent.kind,
            escaped(model_label(agent.model)),
            agent.word,
            tokens(agent.tokens),
            cost_label(agent.cost_usd, agent.unpriced),
        ]
        for agent in report.agents
    ]
    agents.append(["**Total**", "", "", "", f"**{tokens(report.tokens)}**", f"**{total}**"])
    tasks = [
        list(map(escaped, (task.id, task.subject, labels.task_status(task), task.owner)))
        for task in report.tasks
    ]
    alerts = [f"- {_moment(alert.at)}: {escaped(alert.text)}" for alert in report.alerts]
    sections = {
        "Summary": [f"- **{label}:** {text}" for label, text in facts.items() if text],
        "Agents": _table(["Name", "Kind", "Model", "Status", "Tokens", "Cost"], agents, right=2),
        "Tasks": _table(["#", "Subject", "Status", "Owner"], tasks) if tasks else [],
        "Alerts": alerts,
    }
    parts = [f"## {title}\n\n" + ("\n".join(lines) or "None.") for title, lines in sections.items()]
    return "\n\n".join([HEADING + escaped(report.name), *parts]) + "\n"
