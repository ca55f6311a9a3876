"""A day in Markdown, to paste into a stand-up."""

from ..text.folders import relative
from ..text.markdown import escaped
from ..text.numbers import counted, dollars, duration
from .day import Day, ProjectDay
from .deeds import failure_in_words

_PROMPTS, _FILES, _FAILURES = 12, 12, 5


def _list(title: str, texts: list[str], most: int) -> list[str]:
    items = [f"- {escaped(text)}" for text in texts[:most]]
    if len(texts) > most:
        items.append(f"- and {len(texts) - most} more")
    return [f"{title}:\n\n" + "\n".join(items)] if items else []


def _facts(active_s: float, actions: int, failures: int, usd: float | None) -> list[str]:
    cost = [] if not usd else [escaped(dollars(usd))]
    return [f"{duration(active_s)} active", counted(actions, "action"), counted(failures, "failure"), *cost]


def _section(project: ProjectDay, label: str) -> list[str]:
    facts = _facts(project.active_s, project.actions, len(project.failures), project.cost.amounts.cost_usd)
    edited = [
        relative(path, project.path) + (f" ({count}×)" if count > 1 else "")
        for path, count in project.edited.most_common()
    ]
    failures = dict.fromkeys(failure_in_words(*pair) for pair in project.failures if pair[0].text)
    return [
        f"## {escaped(label)}",
        " · ".join(facts),
        *_list("Asked", list(dict.fromkeys(deed.text for deed in project.prompts if deed.text)), _PROMPTS),
        *_list("Edited", edited, _FILES),
        *_list("Failed", list(failures), _FAILURES),
    ]


def markdown(report: Day) -> str:
    facts = _facts(report.active_s, report.actions, len(report.failures), report.cost.amounts.cost_usd)
    if report.waited_s >= 1:
        facts.append(f"{duration(report.waited_s)} waiting for me")
    labels = report.labels
    sections = (part for project in report.projects for part in _section(project, labels[project.path]))
    parts = [
        f"# {report.day:%A} {report.day}",
        " · ".join(facts) if report.projects else "No work.",
        *sections,
    ]
    if report.projects and not report.has_detail:
        parts.append("Only the figures of this day are still kept.")
    return "\n\n".join(parts) + "\n"
