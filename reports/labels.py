"""The wording of a report's parts, shared by every format."""

from ..text.numbers import cost_label, countdown, exact_money, money, percent
from .report import AgentLine, BudgetLine, Report, TaskLine


def name(agent: AgentLine) -> str:
    return f"{agent.name} ({agent.starts} starts)" if agent.starts > 1 else agent.name


def budget(line: BudgetLine) -> str:
    if line.is_share:
        return f"{percent(line.used)} of {percent(line.amount)}"
    return f"{money(line.used)} of {exact_money(line.amount)}"


def task_status(task: TaskLine) -> str:
    if task.blocked_by:
        return "blocked by " + ", ".join(f"#{each}" for each in task.blocked_by)
    return {"completed": "done", "in_progress": "in progress"}.get(task.status, task.status)


def time_left(report: Report) -> str:
    return f"spent in {countdown(report.spent_in_s)}" if report.spent_in_s else ""


def burn(report: Report) -> str:
    return f"{money(report.burn_usd_per_hour)}/h" if report.burn_usd_per_hour else ""


def total(report: Report) -> str:
    return cost_label(report.cost_usd, sum(agent.unpriced for agent in report.agents))
