"""A day in Markdown or in plain text, to paste into a stand-up."""

from collections.abc import Iterator

from ...text.folders import relative
from ...text.markdown import escaped
from ...text.numbers import counted, dollars, duration
from .day import Day, ProjectDay
from .events import failure_in_words

_PROMPTS, _FILES, _FAILURES = 12, 12, 5
_ITEM = "- "

Line = tuple[str, str]  # Its mark in Markdown, and its text.
Paragraph = list[Line]


def _list(title: str, texts: list[str], most: int) -> list[Paragraph]:
    more = [f"and {len(texts) - most} more"] * (len(texts) > most)
    return [[("", f"{title}:")], [(_ITEM, text) for text in (*texts[:most], *more)]] if texts else []


def _facts(active_s: float, actions: int, failures: int, usd: float | None) -> list[str]:
    cost = [] if not usd else [dollars(usd)]
    return [f"{duration(active_s)} active", counted(actions, "action"), counted(failures, "failure"), *cost]


def _section(project: ProjectDay, label: str) -> list[Paragraph]:
    facts = _facts(project.active_s, project.actions, len(project.failures), project.cost.tally.cost_usd)
    edited = [
        relative(path, project.path) + (f" ({count}×)" if count > 1 else "")
        for path, count in project.edited.most_common()
    ]
    failures = dict.fromkeys(failure_in_words(*pair) for pair in project.failures if pair[0].text)
    return [
        [("## ", label)],
        [("", " · ".join(facts))],
        *_list("Asked", list(dict.fromkeys(event.text for event in project.prompts if event.text)), _PROMPTS),
        *_list("Edited", edited, _FILES),
        *_list("Failed", list(failures), _FAILURES),
    ]


def _paragraphs(report: Day) -> Iterator[Paragraph]:
    facts = _facts(report.active_s, report.actions, len(report.failures), report.cost.tally.cost_usd)
    if report.waited_s >= 1:
        facts.append(f"{duration(report.waited_s)} waiting for me")
    yield [("# ", f"{report.day:%A} {report.day}")]
    yield [("", " · ".join(facts) if report.projects else "No work.")]
    labels = report.labels
    for project in report.projects:
        yield from _section(project, labels[project.path])
    if report.projects and not report.has_detail:
        yield [("", "Only the figures of this day are still kept.")]


def markdown(report: Day) -> str:
    return "\n".join(
        "".join(f"{mark}{escaped(text)}\n" for mark, text in each) for each in _paragraphs(report)
    )


def plain_text(report: Day) -> str:
    return "\n".join(
        "".join(f"{mark * (mark == _ITEM)}{text}\n" for mark, text in each) for each in _paragraphs(report)
    )
