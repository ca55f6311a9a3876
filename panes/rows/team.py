"""A report as rows: for the team tab, and for `cockpit report`."""

from functools import partial

from ...config.model_names import model_label
from ...guard.rules import PAUSED
from ...reports import labels
from ...reports.report import AgentLine, Alert, MessageLine, Report, TaskLine
from ...state.gauge import budget_percent, budget_tone
from ...text.cells import clip
from ...text.numbers import clock, cost_label, counted, duration, tokens
from ..ui.line import GAP, Line, Span, cells_of, joined, padded, soft, spread, width_of, wrapped
from ..ui.page import BLANK, Row
from ..ui.widgets import STATUSES, TONES, bar, facts, heading, mark, note, status_counts

# The most urgent first.
_AT_WORK = ("waiting", "stuck", "held", "limited", "suspended", "working")
_MARKS = {
    **{status: STATUSES[status] for status in (*_AT_WORK, "idle", "failed", "stopped", "done")},
    "ended": ("·", "soft"),
    "absent": ("·", "soft"),
}
_ALERT_STYLES = {"failed": "red", "stuck": "red", "warn": "amber", "hold": "amber", "unpriced": "amber"}
_AT_REST = ("stopped", "done", "ended", "absent")
_NAME_CELLS = 12  # Columns are dropped until a name has so many cells.
_WIDEST_NAME = 34
_ACTIVITY_CELLS = 14


def summary_rows(report: Report, width: int) -> list[Row]:
    counts = status_counts((agent.word for agent in report.agents if report.is_live), _MARKS)
    label = "running for " if report.is_live else "ran for "
    about = [
        Span(report.name, "bold"),
        soft((label if width > 50 else "") + duration(report.elapsed_s)),
        Span(labels.burn(report), "gold"),
    ]
    rows = facts(about, width) + facts(counts, width, GAP)
    if budget := report.budget:
        share = budget_percent(budget.used, budget.amount)
        color = TONES[budget_tone(share)][0]
        figures = Span(f"{budget.title} {labels.budget(budget)} ")
        remark = Span("spent" if share >= 100 else labels.time_left(report), color)
        room = width - len(figures.text)
        room -= len(remark.text) + 1 if room - len(remark.text) > 5 else 0
        gauge = [figures, *bar(share / 100, max(0, min(20, room)), color, "─")]
        rows += facts([gauge, remark], width, Span(" "))
    if report.passes:
        why = Span(" ▲ not held ", "chip-red")
        rows += facts([why, soft("Why:"), Span("cockpit budget show", "bold")], width, Span(" "))
    elif report.release:
        why = Span(" ■ paused " if report.held_for == PAUSED else " ■ held ", "chip-red")
        rows += facts([why, soft("To go on:"), Span(report.release, "bold")], width, Span(" "))
    return rows


class _Table:
    """The table of agents, with the columns that fit the width."""

    def __init__(self, report: Report, width: int) -> None:
        agents, self._width, self._now = report.agents, width, report.taken_at
        self._total, self._gap = labels.total(report), 2 if width >= 70 else 1
        costs = (cost_label(agent.cost_usd, agent.unpriced) for agent in agents)
        self._cells = {
            "model": min(16, max(5, *(cells_of(model_label(agent.model)) for agent in agents))),
            "status": max(7, *(len(agent.word) for agent in agents)),
            "last": 5 if report.is_live else 0,
            "tokens": 6,
            "cost": max(map(len, ("cost", self._total, *costs))),
        }
        self._cells = {title: cells for title, cells in self._cells.items() if cells}
        longest = max(cells_of(self._name(agent)) for agent in agents)
        for lesser in ("status", "tokens", "model", "last"):
            if self._room() < min(longest, _NAME_CELLS):
                self._cells.pop(lesser, None)
        self._name_cells = min(self._room(), max(5, longest))
        spare = self._room() - self._name_cells - 2
        self._activity_cells = spare if report.is_live and spare >= _ACTIVITY_CELLS else 0

    def _room(self) -> int:
        return self._width - 2 - sum(cells + self._gap for cells in self._cells.values())

    @staticmethod
    def _name(agent: AgentLine, cells: int = _WIDEST_NAME) -> str:
        starts = f" ↻{agent.starts}" if agent.starts > 1 else ""
        return clip(agent.name, cells - len(starts)) + starts

    def _line(self, mark: Span, name: Span, activity: Span, **given: Span) -> Line:
        line = [mark, *padded([name], self._name_cells)]
        for title, cells in self._cells.items():
            span = given.get(title, Span(""))
            line.append(Span(" " * self._gap))
            is_text = title in ("model", "status")
            line += padded([span], cells) if is_text else [span._replace(text=span.text.rjust(cells))]
        return [*line, GAP, *padded([activity], self._activity_cells)] if self._activity_cells else line

    def titles(self) -> Line:
        titles = {title: soft(title) for title in self._cells}
        return self._line(GAP, soft("name"), soft("doing"), **titles)

    def agent(self, agent: AgentLine) -> Line:
        glyph, color = _MARKS.get(agent.word, ("·", "soft"))
        silence = duration(self._now - agent.last_at) if agent.last_at else ""
        cost = cost_label(agent.cost_usd, agent.unpriced)
        return self._line(
            Span(f"{glyph} ", color),
            Span(self._name(agent, self._name_cells), "bold" if agent.key.startswith("@") else ""),
            soft(agent.doing),
            model=soft(model_label(agent.model)),
            status=Span(agent.word, color),
            last=Span(silence, "red" if agent.status == "stuck" else "soft"),
            tokens=soft(tokens(agent.tokens) if agent.tokens else ""),
            cost=Span(cost, "amber" if agent.cost_usd is None else "gold"),
        )

    def total(self, count: int) -> Line:
        used, cost = Span(tokens(count) if count else "", "bold"), Span(self._total, "bold gold")
        return self._line(GAP, Span("total", "bold"), Span(""), tokens=used, cost=cost)


def by_urgency(agents: list[AgentLine]) -> list[AgentLine]:
    """The lead and the teammates keep their places. The other agents follow, the most urgent first."""
    ranks = {status: min(rank, list(_MARKS).index("stopped")) for rank, status in enumerate(_MARKS)}
    others = [agent for agent in agents if agent.kind not in ("lead", "teammate")]
    others.sort(key=lambda each: (ranks.get(each.word, 0), -each.last_at if each.status in _AT_REST else 0))
    return [*(agent for agent in agents if agent.kind in ("lead", "teammate")), *others]


def agent_rows(report: Report, agents: list[AgentLine], width: int, more: str = "") -> list[Row]:
    """The total covers all the report's agents, however few are listed."""
    table = _Table(report, width)
    return [
        *heading("Agents", width, more or str(len(report.agents)), "x" if more else ""),
        Row(table.titles()),
        *(Row(partial(table.agent, agent), f"member:{agent.key}") for agent in agents),
        Row(table.total(report.tokens)),
    ]


def task_rows(tasks: list[TaskLine], width: int, most: int | None = None) -> list[Row]:
    """At most `most` tasks; completed tasks are dropped first."""
    done, count = sum(task.status == "completed" for task in tasks), len(tasks)
    kept = {task.id for task in sorted(tasks, key=lambda task: task.status == "completed")[:most]}
    tasks = [task for task in tasks if task.id in kept]
    more = f" · x {count - len(tasks)} more" if len(tasks) < count else ""
    rows = heading("Tasks", width, f"{done} of {count} done{more}" if tasks else "", "x" if more else "")
    subject_cells = max((cells_of(task.id + task.subject) + 6 for task in tasks), default=0)
    for task in tasks:
        not_begun = "denied" if task.blocked_by else "idle"
        status = {"completed": "done", "in_progress": "running"}.get(task.status, not_begun)
        left = [mark(status), soft(f"#{task.id} "), Span(task.subject)]
        blocked = Span(labels.task_status(task), "amber") if task.blocked_by else None
        right = joined([blocked, Span(task.owner, "purple")], 200)
        key = f"task:{task.id}"
        if blocked and width_of([*left, *right]) >= width:
            rows += [Row(left, key), Row([GAP, *right], key)]
        else:
            fits = subject_cells + width_of(right) <= width
            line = [*padded(left, subject_cells), *right] if fits else spread(left, right, width)
            rows.append(Row(line, key))
    return rows


def _timed(at: float, head: Line, text: str, style: str, now: float, width: int, most: int) -> list[Row]:
    """A time and a text: on one line if they fit, else with the text in up to `most` lines below."""
    start = [soft(f"{clock(at, now)} "), *head]
    if width_of(start) + cells_of(text) <= width:
        return [Row([*start, Span(text, style)])]
    indent = 2 if head or cells_of(start[0].text) > 6 else 6
    lines = wrapped(text, width - indent)
    lines = [*lines[: most - 1], " ".join(lines[most - 1 :])] if len(lines) > most else lines
    rows = [Row([Span(" " * indent), Span(line, style)]) for line in lines]
    return [Row(start), *rows] if indent == 2 else [Row([*start, Span(lines[0], style)]), *rows[1:]]


def _last_of(title: str, listed: int, count: int, width: int) -> list[Row]:
    return heading(title, width, f"last {listed} of {count}" if listed < count else "")


def message_rows(messages: list[MessageLine], count: int, now: float, width: int) -> list[Row]:
    """`count` includes the messages that are not listed."""
    rows = _last_of("Messages", len(messages), count, width)
    for each in messages:
        head = [Span(each.sender, "purple"), soft(" → "), Span(f"{each.recipient} ", "purple")]
        rows += _timed(each.at, head, each.text, "", now, width, 2)
    return rows


def alert_rows(alerts: list[Alert], count: int, now: float, width: int) -> list[Row]:
    rows = _last_of("Alerts", len(alerts), count, width)
    for alert in alerts:
        rows += _timed(alert.at, [], alert.text, _ALERT_STYLES.get(alert.kind, ""), now, width, 40)
    return rows


def report_rows(report: Report, now: float, width: int) -> list[Row]:
    """The whole report, for printing."""
    started = f"started {clock(report.started_at, now)}" if report.started_at else ""
    about = [report.project, report.title, started, counted(len(report.agents), "agent")]
    none = note("None.", width)
    return [
        *summary_rows(report, width),
        *facts(map(soft, about), width),
        *agent_rows(report, report.agents, width),
        *task_rows(report.tasks, width),
        *([] if report.tasks else none),
        *alert_rows(report.alerts, len(report.alerts), now, width),
        *([] if report.alerts else none),
        BLANK,
    ]
