"""A report as rows: for the team tab, and for `cockpit report`."""

from collections import Counter
from functools import partial

from ..budget.orders import PAUSED
from ..config.model_names import model_label
from ..reports import words
from ..reports.report import AgentLine, Alert, MessageLine, Report, TaskLine
from ..state.slow import budget_percent, budget_tone
from ..text.cells import clip
from ..text.numbers import clock, counted, duration, tokens
from .line import Line, Span, cells_of, flowed, padded, soft, spread, width_of, wrapped
from .page import BLANK, Row
from .widgets import STATUSES, TONES, bar, facts, heading, note

# In the order in which they matter to the person.
_MARKS = {
    "waiting": ("◆", "amber"),
    "stuck": ("▲", "red"),
    "held": ("■", "red"),
    "limited": ("◷", "amber"),
    "suspended": ("‖", "amber"),
    "working": STATUSES["running"],
    **{status: STATUSES[status] for status in ("idle", "failed", "stopped", "done")},
    "ended": ("·", "soft"),
    "absent": ("·", "soft"),
}
_ALERT_STYLES = {"failed": "red", "stuck": "red", "warn": "amber", "hold": "amber", "unpriced": "amber"}
_AT_REST = ("stopped", "done", "ended", "absent")
_NAME_CELLS = 12  # Columns give way until a name has so many.
_WIDEST_NAME = 34
_DOING_CELLS = 14


def summary_rows(report: Report, width: int) -> list[Row]:
    counts = Counter(agent.word for agent in report.agents)
    label = "running for " if report.is_live else "ran for "
    about = [
        Span(report.name, "bold"),
        soft((label if width > 50 else "") + duration(report.elapsed_s)),
        Span(words.burn(report), "gold"),
    ]
    tally = [
        Span(f"{glyph} {counts[name]} {name}", color)
        for name, (glyph, color) in _MARKS.items()
        if counts[name]
    ]
    rows = [*facts(about, width), *map(Row, flowed(tally if report.is_live else [], width, Span("  ")))]
    if budget := report.budget:
        share = budget_percent(budget.used, budget.amount)
        color = TONES[budget_tone(share)][0]
        figures = Span(f"{budget.title} {words.budget(budget)} ")
        remark = Span("spent" if share >= 100 else words.time_left(report), color)
        room = width - len(figures.text)
        room -= len(remark.text) + 1 if room - len(remark.text) > 5 else 0
        gauge = [figures, *bar(share / 100, max(0, min(20, room)), color, "─")]
        rows += map(Row, flowed([gauge, remark], width, Span(" ")))
    if report.passes:
        why = Span(" ▲ not held ", "chip-red")
        rows += map(Row, flowed([why, soft("Why:"), Span("cockpit budget show", "bold")], width, Span(" ")))
    elif report.release:
        why = Span(" ■ paused " if report.held_for == PAUSED else " ■ held ", "chip-red")
        rows += map(Row, flowed([why, soft("To go on:"), Span(report.release, "bold")], width, Span(" ")))
    return rows


class _Table:
    """The columns that a width has room for."""

    def __init__(self, report: Report, width: int) -> None:
        agents, self._width, self._now = report.agents, width, report.taken_at
        self._total = words.total(report)
        costs = (words.cost(agent.cost_usd, agent.unpriced) for agent in agents)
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
        self._doing_cells = spare if report.is_live and spare >= _DOING_CELLS else 0

    def _room(self) -> int:
        return self._width - 2 - sum(cells + self._gap for cells in self._cells.values())

    @property
    def _gap(self) -> int:
        return 2 if self._width >= 70 else 1

    @staticmethod
    def _name(agent: AgentLine, cells: int = _WIDEST_NAME) -> str:
        starts = f" ↻{agent.starts}" if agent.starts > 1 else ""
        return clip(agent.name, cells - len(starts)) + starts

    def _line(self, mark: Span, name: Span, doing: Span, **given: Span) -> Line:
        line = [mark, *padded([name], self._name_cells)]
        for title, cells in self._cells.items():
            span = given.get(title, Span(""))
            is_text = title in ("model", "status")
            line += [
                Span(" " * self._gap),
                *(padded([span], cells) if is_text else [span._replace(text=span.text.rjust(cells))]),
            ]
        return [*line, Span("  "), *padded([doing], self._doing_cells)] if self._doing_cells else line

    def titles(self) -> Line:
        return self._line(
            Span("  "), soft("name"), soft("doing"), **{title: soft(title) for title in self._cells}
        )

    def agent(self, agent: AgentLine) -> Line:
        glyph, color = _MARKS.get(agent.word, ("·", "soft"))
        return self._line(
            Span(f"{glyph} ", color),
            Span(self._name(agent, self._name_cells), "bold" if agent.key.startswith("@") else ""),
            soft(agent.doing),
            model=soft(model_label(agent.model)),
            status=Span(agent.word, color),
            last=Span(
                duration(self._now - agent.last_at) if agent.last_at else "",
                "red" if agent.status == "stuck" else "soft",
            ),
            tokens=soft(tokens(agent.tokens) if agent.tokens else ""),
            cost=Span(
                words.cost(agent.cost_usd, agent.unpriced), "amber" if agent.cost_usd is None else "gold"
            ),
        )

    def total(self, count: int) -> Line:
        sums = {
            "tokens": Span(tokens(count) if count else "", "bold"),
            "cost": Span(self._total, "bold gold"),
        }
        return self._line(Span("  "), Span("total", "bold"), Span(""), **sums)


def by_urgency(agents: list[AgentLine]) -> list[AgentLine]:
    """The lead and the teammates keep their places. Of the others, those that need a look come first."""
    ranks = {status: min(rank, list(_MARKS).index("stopped")) for rank, status in enumerate(_MARKS)}
    others = [agent for agent in agents if agent.kind not in ("lead", "teammate")]
    others.sort(
        key=lambda agent: (ranks.get(agent.word, 0), -agent.last_at if agent.status in _AT_REST else 0)
    )
    return [*(agent for agent in agents if agent.kind in ("lead", "teammate")), *others]


def agent_rows(report: Report, agents: list[AgentLine], width: int, more: str = "") -> list[Row]:
    """The total is of all the report's agents, however few of them are listed."""
    table = _Table(report, width)
    return [
        *heading("Agents", width, more or str(len(report.agents)), "x" if more else ""),
        Row(table.titles()),
        *(Row(partial(table.agent, agent), f"member:{agent.key}") for agent in agents),
        Row(table.total(report.tokens)),
    ]


def task_rows(tasks: list[TaskLine], width: int, most: int | None = None) -> list[Row]:
    """Past `most`, those that are done give way first."""
    done, count = sum(task.status == "completed" for task in tasks), len(tasks)
    kept = {task.id for task in sorted(tasks, key=lambda task: task.status == "completed")[:most]}
    tasks = [task for task in tasks if task.id in kept]
    more = f" · x {count - len(tasks)} more" if len(tasks) < count else ""
    rows = heading("Tasks", width, f"{done} of {count} done{more}" if tasks else "", "x" if more else "")
    subject_cells = max((cells_of(task.id + task.subject) + 6 for task in tasks), default=0)
    for task in tasks:
        status = {"completed": "done", "in_progress": "running"}.get(
            task.status, "denied" if task.blocked_by else "idle"
        )
        glyph, color = STATUSES[status]
        left = [Span(f"{glyph} ", color), soft(f"#{task.id} "), Span(task.subject)]
        blocked = Span(words.task_status(task), "amber") if task.blocked_by else None
        right = next(iter(flowed([blocked, Span(task.owner, "purple")], 200)), Line())
        key = f"task:{task.id}"
        if blocked and width_of([*left, *right]) >= width:
            rows += [Row(left, key), Row([Span("  "), *right], key)]
        else:
            fits = subject_cells + width_of(right) <= width
            rows.append(
                Row([*padded(left, subject_cells), *right] if fits else spread(left, right, width), key)
            )
    return rows


def _timed(at: float, head: Line, text: str, style: str, now: float, width: int, most: int) -> list[Row]:
    """On one line if it fits, else with the text in up to `most` lines below."""
    start = [soft(f"{clock(at, now)} "), *head]
    if width_of(start) + cells_of(text) <= width:
        return [Row([*start, Span(text, style)])]
    indent = 2 if head or cells_of(start[0].text) > 6 else 6
    lines = wrapped(text, width - indent)
    lines = [*lines[: most - 1], " ".join(lines[most - 1 :])] if len(lines) > most else lines
    rows = [Row([Span(" " * indent), Span(line, style)]) for line in lines]
    return [Row(start), *rows] if indent == 2 else [Row([*start, Span(lines[0], style)]), *rows[1:]]


def message_rows(messages: list[MessageLine], count: int, now: float, width: int) -> list[Row]:
    """Of `count` in all."""
    rows = heading("Messages", width, f"last {len(messages)} of {count}" if len(messages) < count else "")
    for each in messages:
        head = [Span(each.sender, "purple"), soft(" → "), Span(f"{each.recipient} ", "purple")]
        rows += _timed(each.at, head, each.text, "", now, width, 2)
    return rows


def alert_rows(alerts: list[Alert], count: int, now: float, width: int) -> list[Row]:
    rows = heading("Alerts", width, f"last {len(alerts)} of {count}" if len(alerts) < count else "")
    for alert in alerts:
        style = _ALERT_STYLES.get(alert.kind, "")
        rows += _timed(alert.at, [], alert.text, style, now, width, 40)
    return rows


def report_rows(report: Report, now: float, width: int) -> list[Row]:
    """All of it, for printing."""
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
